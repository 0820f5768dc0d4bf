"""What the papers' front ends share: short frames, kept where a call is, with their neighbours."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from archesong.arrays import Floats, Integers
from archesong.parts import Setting
from archesong.sound.band import PASSBAND
from archesong.sound.clip import Call, Clip
from archesong.sound.front_ends.base import FrontEnd, View, Views
from archesong.sound.segmentation import RenyiSegmenter, find_calls

_MOST_FRAME_SAMPLES = 512


class FramedFrontEnd(FrontEnd):
    """Describes each frame of a call together with the frames around it."""

    settings: ClassVar[dict[str, Setting]] = FrontEnd.settings | {
        "frame_ms": Setting(
            float, "Frame length. Empty: 20 ms, kept within 128 to 512 samples.", 0.2, 500
        ),
        "overlap": Setting(float, "The share of a frame that the next one repeats.", 0, 0.9),
        "context": Setting(int, "Neighbouring frames joined into one vector.", 1, 50),
        "segmentation": Setting(
            str,
            "How calls are found in recordings where none is marked.",
            choices=("noise-floor", "renyi", "none"),
        ),
        "max_frames": Setting(
            int, "Most vectors an example; more are thinned evenly.", 1, 1_000_000
        ),
    }
    stored: ClassVar[tuple[str, ...]] = (*FrontEnd.stored, "renyi_basis_")
    view_name: ClassVar[str]

    frame_ms: float | None
    overlap: float
    context: int
    segmentation: str
    max_frames: int

    def fit(self, clips: Sequence[Clip], labels: Sequence[str]) -> Self:
        super().fit(clips, labels)
        self.renyi_basis_ = None
        if self.segmentation == "renyi":
            self.renyi_basis_ = RenyiSegmenter().fit(self._known_calls(clips)).basis_
        return self

    @property
    def reach(self) -> float:
        return ((self.context / 2 + 6) * self._hop + self._frame) / self.rate_

    def transform(self, clip: Clip) -> Views:
        step = self._hop / self.rate_
        # The margin beyond the context serves only to find calls, and a marked call is found.
        heard = clip.narrowed(self.reach) if clip.marked else clip
        samples = self._prepared(heard)
        times = heard.offset + step * np.arange(len(samples) // self._hop + 1)
        chosen = self._frames_of_calls(clip, times)
        frames = self._describe_frames(samples, chosen, clip.rate)
        around = np.arange(self.context) - self.context // 2
        joined = frames[np.clip(chosen[:, None] + around, 0, len(frames) - 1)]
        vectors = self._finish(joined.reshape(len(chosen), -1))
        span = (self.context - 1) * step + self._frame / self.rate_
        return {self.view_name: View(vectors, times[chosen], span)}

    def _describe_frames(self, samples: Floats, chosen: Integers, source_rate: int) -> Floats:
        """One row for every frame of `samples`, of which those at `chosen` are in calls."""
        raise NotImplementedError

    def _finish(self, joined: Floats) -> Floats:
        return joined

    @property
    def _frame(self) -> int:
        if self.frame_ms is None:
            return min(max(round(0.02 * self.rate_), 128), _MOST_FRAME_SAMPLES)
        return max(round(self.frame_ms * self.rate_ / 1000), 16)

    @property
    def _hop(self) -> int:
        return max(round(self._frame * (1 - self.overlap)), 1)

    @property
    def _n_fft(self) -> int:
        return max(1 << (self._frame - 1).bit_length(), _MOST_FRAME_SAMPLES)

    def _frames_of_calls(self, clip: Clip, times: Floats) -> Integers:
        whole = Call(clip.start, clip.end)
        inside = np.zeros(len(times), bool)
        for call in ([] if clip.marked else self._find_calls(clip)) or [whole]:
            first, last = np.searchsorted(times, (call.start, call.end))
            first = min(first, len(times) - 1)
            inside[first : max(last, first + 1)] = True
        chosen = np.flatnonzero(inside)
        return chosen[:: -(-len(chosen) // self.max_frames)]

    def _find_calls(self, clip: Clip) -> list[Call]:
        if self.renyi_basis_ is not None:
            segmenter = RenyiSegmenter()
            segmenter.basis_ = self.renyi_basis_
            return segmenter.find_calls(clip)
        return find_calls(clip, self.band_) if self.segmentation == "noise-floor" else []

    def _known_calls(self, clips: Sequence[Clip]) -> list[Clip]:
        """Calls for the Renyi method to learn from: the marked ones, or the plainly audible."""
        calls = [
            replace(clip, start=call.start, end=call.end, marked=True)
            for clip in clips
            for call in (
                [Call(clip.start, clip.end)] if clip.marked else find_calls(clip, self.band_)
            )
        ]
        return calls or list(clips)


def fill_unrecorded(power: Floats, tops: Floats, source_rate: int) -> None:
    """Continue the noise floor through the bands that a slow recorder could not hold.

    Left empty, they would tell the classifier the sample rate. `tops` is each band's upper edge.
    """
    recorded = int(np.searchsorted(tops, PASSBAND * source_rate + 1e-3))
    if 0 < recorded < len(tops):
        highest = power[:, recorded - max(recorded // 8, 1) : recorded]
        power[:, recorded:] = np.median(highest.mean(axis=1))
