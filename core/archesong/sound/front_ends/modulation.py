"""The front end of `auto`: the loudest moments of a clip, each described on three time scales."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from archesong.arrays import Floats, Integers
from archesong.parts import Layout
from archesong.sound.clip import Clip
from archesong.sound.front_ends import peaks
from archesong.sound.front_ends.base import View, Views
from archesong.sound.front_ends.embedding import EmbeddingFrontEnd
from archesong.sound.front_ends.foreground import Bank, filter_bank, foreground, noise_floor
from archesong.sound.front_ends.ripples import Ripples
from archesong.sound.spectra import power_spectra

_HOP_SECONDS = 0.0058
_BANDS, _FINE_BANDS = 96, 32
_STEP = 4  # each time scale has frames this many times longer than the next
_SCALES = ((0.0, 4.0), (0.06, 6.0), (0.12, 5.0), (0.25, 4.0))
_PHRASE = Ripples(64, 7, _SCALES, 8)  # 1.5 s: rhythm
_NOTE = Ripples(48, 5, _SCALES, 8)  # 0.28 s: sweeps and trills
_PULSE = Ripples(128, 8, ((0.0, 2.5), (0.1, 3.5), (0.25, 3.0)), 4)  # 0.19 s: buzz, up to 300 Hz
_PULSE_WEIGHT = 1.5

_STRIDE = 16  # frames between moments
_MOST_MOMENTS = 40
_FAINTEST_MOMENT = 0.06  # of the loudest one's amplitude
_LOUDNESS_POWER = 0.6  # under one, because the loudest moment is often a knock
_FLOOR_FRAMES = 160
_PEAKS, _PEAKS_A_CALL = 6, 3
_PLAIN_PEAK = 8.0  # standard deviations, which steady noise never reaches


class ModulationFrontEnd(EmbeddingFrontEnd):
    """The views "modulations" and "peaks", and "embedding" if a network is named.

    Times are those of birds and frogs up to an analysis rate of 48 kHz. Above it they shrink in
    proportion, as the calls of bats do.
    """

    stored: ClassVar[tuple[str, ...]] = (*EmbeddingFrontEnd.stored, "noise_spread_")
    layouts: ClassVar[dict[str, Layout]] = {"noise_spread_": Layout("f", (_BANDS,))}

    def fit(self, clips: Sequence[Clip], labels: Sequence[str]) -> Self:
        super().fit(clips, labels)
        white = np.random.default_rng(0).standard_normal(4000 * self._hop, np.float32)
        power = self._power(white)
        self.noise_spread_ = peaks.contrast(power / np.median(power, axis=0)).std(axis=0)
        return self

    @property
    def reach(self) -> float:
        return self.margin if self.embedding else self._own_reach

    def transform(self, clip: Clip) -> Views:
        step = self._hop / self.rate_
        heard = clip.narrowed(self._own_reach) if clip.marked else clip
        samples = self._prepared(heard)
        power = self._power(samples)
        first, last = (round((time - heard.offset) / step) for time in (clip.start, clip.end))
        first = min(max(first, 0), len(power) - 1)
        call = slice(first, min(max(last, first + 1), len(power)))

        sample = power[:: 1 + len(power) // _FLOOR_FRAMES]
        floor = noise_floor(sample, self._bank.centres, clip, len(power))
        levels, amplitude = foreground(power, floor)
        moments, weights = _moments(amplitude, call)
        coarse = np.add.reduceat(levels, np.arange(0, len(levels), _STEP))
        vectors = np.hstack(
            [
                _PHRASE.energies(coarse, _PHRASE.frames(moments // _STEP)),
                _NOTE.energies(levels, _NOTE.frames(moments)),
                _PULSE_WEIGHT * self._pulses(samples, clip, moments),
            ]
        )

        rows = slice(call.start // peaks.FRAMES_A_ROW, -(-call.stop // peaks.FRAMES_A_ROW))
        n_peaks = _PEAKS_A_CALL if call.stop - call.start < _FLOOR_FRAMES else _PEAKS
        contrast = peaks.contrast(power * ((floor.gain > 0) / floor.noise))
        spots, places, heights = peaks.peak_vectors(contrast, self.noise_spread_, rows, n_peaks)
        row_step = peaks.FRAMES_A_ROW * step
        views = {
            "modulations": View(vectors, heard.offset + step * moments, 64 * step, weights),
            "peaks": View(
                spots, heard.offset + row_step * places, peaks.ROWS * row_step, heights**4
            ),
        }
        return views | super().transform(clip) if self.embedding else views

    def stands_out(self, clip: Clip, views: Views) -> bool:
        weights = views["peaks"].weights
        assert weights is not None
        return bool(weights.max() > _PLAIN_PEAK**4) or super().stands_out(clip, views)

    def _pulses(self, samples: Floats, clip: Clip, moments: Integers) -> Floats:
        """The finest time scale. Its many frames are computed only where a window needs them."""
        hop = self._hop // _STEP
        bank = filter_bank(self.band_, self.rate_, self._hop, _FINE_BANDS)
        n_frames = len(samples) // hop + 1
        windows = _PULSE.frames(_STEP * moments)
        is_wanted = np.zeros(n_frames, bool)
        is_wanted[windows.clip(0, n_frames - 1)] = True
        wanted = np.flatnonzero(is_wanted)
        sampled = np.arange(0, n_frames, 1 + n_frames // _FLOOR_FRAMES)
        frames = np.concatenate([wanted, sampled])
        power = power_spectra(samples, self._hop, hop, self._hop, bank.filters, frames)
        floor = noise_floor(power[len(wanted) :], bank.centres, clip, n_frames // _STEP)
        levels, _ = foreground(power[: len(wanted)], floor, _STEP)
        return _PULSE.energies(levels, np.where(windows < 0, -1, np.searchsorted(wanted, windows)))

    def _power(self, samples: Floats) -> Floats:
        frame = _STEP * self._hop
        return power_spectra(samples, frame, self._hop, frame, self._bank.filters)

    @property
    def _own_reach(self) -> float:
        return _STEP * _PHRASE.length / 2 * self._hop / self.rate_

    @property
    def _hop(self) -> int:
        return 32 * min(max(round(_HOP_SECONDS * self.rate_ / 32), 1), 8)

    @property
    def _bank(self) -> Bank:
        return filter_bank(self.band_, self.rate_, _STEP * self._hop, _BANDS)


def _moments(amplitude: Floats, call: slice) -> tuple[Integers, Floats]:
    """The frames to describe, spread over the louder part of `call`, and a weight for each."""
    reach = _NOTE.length // 2
    loudness = np.convolve(amplitude, np.ones(2 * reach + 1))[reach:-reach]
    length = call.stop - call.start
    count = max(round(length / _STRIDE), 1)
    frames = call.start + ((np.arange(count) + 0.5) * length / count).astype(int)
    if count > 2 * _MOST_MOMENTS:
        # One moment for each stretch, so that a single loud minute cannot speak for a whole file.
        stretches = np.array_split(frames, 2 * _MOST_MOMENTS)
        frames = np.array([stretch[loudness[stretch].argmax()] for stretch in stretches])
    frames = np.sort(frames[np.argsort(-loudness[frames], kind="stable")[:_MOST_MOMENTS]])
    weights = loudness[frames] / loudness[frames].max()
    loud = weights >= _FAINTEST_MOMENT
    return frames[loud], (weights[loud] ** _LOUDNESS_POWER).astype(np.float32)
