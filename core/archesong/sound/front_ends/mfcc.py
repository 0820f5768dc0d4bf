"""The front ends of the DAA-IMK paper: MFCCs with context, and warped MFCCs."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtri

from archesong.arrays import Floats, Integers
from archesong.parts import Setting
from archesong.sound.clip import Clip
from archesong.sound.front_ends.framed import FramedFrontEnd, fill_unrecorded
from archesong.sound.spectra import power_spectra
from archesong.threads import slices

_FLOOR = 1e-6  # 60 dB under the call's peak, where codecs and quantisation differ


class MfccFrontEnd(FramedFrontEnd):
    """13 cepstral coefficients with deltas and accelerations, 10 frames joined: 390 values.

    Levels are relative to the loudest band of the call, so gain has no effect.
    """

    settings: ClassVar[dict[str, Setting]] = FramedFrontEnd.settings | {
        "n_mfcc": Setting(int, "Cepstral coefficients a frame, before deltas.", 2, 40),
    }
    stored: ClassVar[tuple[str, ...]] = (*FramedFrontEnd.stored, "filters_")
    view_name = "mfcc"

    def __init__(
        self,
        *,
        low_hz: float | None = None,
        high_hz: float | None = None,
        frame_ms: float | None = None,
        overlap: float = 0.5,
        context: int = 10,
        segmentation: str = "noise-floor",
        max_frames: int = 1000,
        n_mfcc: int = 13,
    ) -> None:
        self.low_hz, self.high_hz = low_hz, high_hz
        self.frame_ms, self.overlap, self.context = frame_ms, overlap, context
        self.segmentation, self.max_frames, self.n_mfcc = segmentation, max_frames, n_mfcc

    def fit(self, clips: Sequence[Clip], labels: Sequence[str]) -> Self:
        from librosa.filters import mel  # slow to load, which is why the filters are stored

        super().fit(clips, labels)
        low, high = self.band_
        self.filters_ = mel(sr=self.rate_, n_fft=self._n_fft, n_mels=40, fmin=low, fmax=high)
        return self

    def _describe_frames(self, samples: Floats, chosen: Integers, source_rate: int) -> Floats:
        cepstra = scipy.fft.dct(self._log_mel(samples, chosen, source_rate), norm="ortho")
        cepstra = cepstra[:, : self.n_mfcc]
        deltas = _slopes(cepstra)
        return np.hstack([cepstra, deltas, _slopes(deltas)])

    def _log_mel(self, samples: Floats, chosen: Integers, source_rate: int) -> Floats:
        power = power_spectra(samples, self._frame, self._hop, self._n_fft, self.filters_)
        frequencies = np.fft.rfftfreq(self._n_fft, 1 / self.rate_)
        fill_unrecorded(power, ((self.filters_ > 0) * frequencies).max(axis=1), source_rate)
        return np.log(power / max(power[chosen].max(), 1e-12) + np.float32(_FLOOR))


class WarpedMfccFrontEnd(MfccFrontEnd):
    """For activity detection: all frames, without overlap or context, each value made normal.

    A value becomes the normal quantile of its rank among the same values in a sliding window.
    """

    settings: ClassVar[dict[str, Setting]] = MfccFrontEnd.settings | {
        "warp_seconds": Setting(float, "The window in which values are ranked.", 0.1, 10),
    }
    view_name = "warped-mfcc"

    def __init__(
        self,
        *,
        low_hz: float | None = None,
        high_hz: float | None = None,
        frame_ms: float | None = None,
        overlap: float = 0.0,
        context: int = 1,
        segmentation: str = "none",
        max_frames: int = 1000,
        n_mfcc: int = 13,
        warp_seconds: float = 3.0,
    ) -> None:
        self.low_hz, self.high_hz = low_hz, high_hz
        self.frame_ms, self.overlap, self.context = frame_ms, overlap, context
        self.segmentation, self.max_frames, self.n_mfcc = segmentation, max_frames, n_mfcc
        self.warp_seconds = warp_seconds

    def _describe_frames(self, samples: Floats, chosen: Integers, source_rate: int) -> Floats:
        frames = super()._describe_frames(samples, chosen, source_rate)
        return warp(frames, max(round(self.warp_seconds * self.rate_ / self._hop), 1))

    @property
    def reach(self) -> float:
        return super().reach + self.warp_seconds / 2


def warp(frames: Floats, window: int) -> Floats:
    """Each value as the normal quantile of its rank among the `window` frames around it."""
    window = min(window, len(frames))
    windows = sliding_window_view(frames, window, axis=0)
    window_of = np.clip(np.arange(len(frames)) - window // 2, 0, len(windows) - 1)
    ranks = np.empty_like(frames)
    for rows in slices(len(frames), 256):
        values, around = frames[rows, :, None], windows[window_of[rows]]
        ranks[rows] = ((around < values).sum(axis=2) + (around <= values).sum(axis=2)) / 2
    return ndtri(ranks / window)


def _slopes(frames: Floats) -> Floats:
    """The least-squares slope over five frames."""
    padded = np.pad(frames, ((2, 2), (0, 0)), mode="edge")
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10
