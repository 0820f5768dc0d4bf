"""The front end of the conv-codes paper: compressed super-frames."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from archesong.arrays import Floats, Integers, unit_rows
from archesong.errors import SettingError
from archesong.parts import Setting
from archesong.sound.clip import Clip
from archesong.sound.front_ends.framed import FramedFrontEnd, fill_unrecorded
from archesong.sound.spectra import power_spectra

_MOST_PROJECTION_VALUES = 50_000_000


class SuperFrameFrontEnd(FramedFrontEnd):
    """Five magnitude spectra of 257 bins, projected at random to 500 values of unit length."""

    settings: ClassVar[dict[str, Setting]] = FramedFrontEnd.settings | {
        "n_components": Setting(int, "Values that a super-frame is compressed to.", 2, 5000),
    }
    stored: ClassVar[tuple[str, ...]] = (*FramedFrontEnd.stored, "projection_")
    view_name = "super-frames"

    def __init__(
        self,
        *,
        low_hz: float | None = None,
        high_hz: float | None = None,
        frame_ms: float | None = None,
        overlap: float = 0.5,
        context: int = 5,
        segmentation: str = "noise-floor",
        max_frames: int = 1000,
        n_components: int = 500,
        random_state: int | None = 0,
    ) -> None:
        self.low_hz, self.high_hz = low_hz, high_hz
        self.frame_ms, self.overlap, self.context = frame_ms, overlap, context
        self.segmentation, self.max_frames = segmentation, max_frames
        self.n_components, self.random_state = n_components, random_state

    def fit(self, clips: Sequence[Clip], labels: Sequence[str]) -> Self:
        super().fit(clips, labels)
        shape = (self.context * (self._n_fft // 2 + 1), self.n_components)
        if shape[0] * shape[1] > _MOST_PROJECTION_VALUES:
            raise SettingError("frame_ms, context and n_components are too large together")
        generator = np.random.default_rng(self.random_state)
        self.projection_ = generator.standard_normal(shape, np.float32)
        return self

    def _describe_frames(self, samples: Floats, chosen: Integers, source_rate: int) -> Floats:
        power = power_spectra(samples, self._frame, self._hop, self._n_fft)
        frequencies = np.fft.rfftfreq(self._n_fft, 1 / self.rate_)
        fill_unrecorded(power, frequencies, source_rate)
        low, high = self.band_
        return np.sqrt(power) * ((frequencies >= low) & (frequencies <= high))

    def _finish(self, joined: Floats) -> Floats:
        return unit_rows(joined @ self.projection_)
