"""Segmentation by Rényi mutual information (Thakur, Abrol, Sharma and Rajan, MLSP 2017)."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from archesong.arrays import Floats
from archesong.errors import ArchesongError, SettingError
from archesong.sound.clip import Call, Clip
from archesong.sound.decoding import resample
from archesong.sound.segmentation.boxes import runs
from archesong.sound.spectra import power_spectra

_WINDOW = 512
_HOP = 256


class RenyiSegmenter:
    """Finds the frames that resemble some labelled calls.

    Each frame's magnitude spectrum is projected on the calls' leading singular vectors, and a
    softmax makes a distribution of the result. Background projects to nearly nothing, so its
    distribution is flat; a call's is peaked. The mutual information of neighbouring frames,
    H(p) + H(q) - H(p, q) with the joint term taken as constant, therefore dips at calls.

    It depends on the gain, and as the curve is rescaled to 0..1 it finds calls in noise too.

    Parameters
    ----------
    n_vectors : how many singular vectors to keep
    order : of the Rényi entropy, H(p) = log(sum(p ** order)) / (1 - order)
    smoothing : how many frames the curve is averaged over
    threshold : a call is where the rescaled curve lies below this
    rate : the sample rate of the analysis, in frames of 512 samples that overlap by half

    Attributes
    ----------
    basis_ : (n_vectors, 257), all that `fit` learns
    """

    basis_: Floats

    def __init__(
        self,
        *,
        n_vectors: int = 5,
        order: float = 0.7,
        smoothing: int = 10,
        threshold: float = 0.8,
        rate: int = 24000,
    ) -> None:
        if n_vectors < 2 or smoothing < 1 or order <= 0 or order == 1 or not 0 < threshold < 1:
            raise SettingError(
                "Rényi segmentation needs two vectors or more, a positive order other than 1, "
                "smoothing over a frame or more, and a threshold between 0 and 1."
            )
        self.n_vectors, self.order, self.smoothing = n_vectors, order, smoothing
        self.threshold, self.rate = threshold, rate

    def fit(self, clips: Iterable[Clip]) -> Self:
        """Learn the basis from clips whose `start` and `end` enclose a call."""
        scatter = np.zeros((_WINDOW // 2 + 1,) * 2)
        for clip in clips:
            spectra = self._spectra(clip)
            scatter += spectra.T @ spectra
        if not scatter.any():
            raise ArchesongError("Rényi segmentation needs at least one call that is not silent.")
        vectors = np.linalg.eigh(scatter).eigenvectors.T[::-1][: self.n_vectors]
        # A singular vector's sign is arbitrary, and the softmax is not indifferent to it.
        self.basis_ = (vectors * np.copysign(1, vectors.sum(axis=1, keepdims=True))).astype(
            np.float32
        )
        return self

    def information(self, clip: Clip) -> tuple[Floats, Floats]:
        """Times in seconds, and the smoothed curve at them, from 0 to 1. Calls are its dips."""
        projections = (self._spectra(clip) @ self.basis_.T).astype(np.float64)
        shares = np.exp(projections - projections.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        entropy = np.log((shares**self.order).sum(axis=1)) / (1 - self.order)
        padding = (self.smoothing // 2, (self.smoothing - 1) // 2)
        padded = np.pad(entropy[:-1] + entropy[1:], padding, mode="edge")
        curve = sliding_window_view(padded, self.smoothing).mean(axis=1)
        times = clip.start + (np.arange(len(curve)) + 0.5) * _HOP / self.rate
        depth = np.ptp(curve)
        return times, (curve - curve.min()) / depth if depth else np.ones_like(curve)

    def find_calls(self, clip: Clip) -> list[Call]:
        """The dips between `clip.start` and `clip.end`. They have no frequency bounds."""
        _, curve = self.information(clip)
        hop = _HOP / self.rate
        return [
            Call(clip.start + start * hop, min(clip.start + stop * hop, clip.end))
            for start, stop in runs(curve < self.threshold, 0, 1)
        ]

    def _spectra(self, clip: Clip) -> Floats:
        """At least two frames, the first centred on the clip's start."""
        samples = resample(clip.sound, clip.rate, self.rate)
        samples = np.pad(samples, (0, max(_HOP - len(samples), 0)))
        return np.sqrt(power_spectra(samples, _WINDOW, _HOP, _WINDOW))
