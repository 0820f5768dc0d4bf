"""What every front end does: a clip in, named sets of vectors out."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np

from archesong.arrays import Floats
from archesong.parts import Part, Setting
from archesong.sound.band import RATES, analysis_rate, choose_band, occupied_band
from archesong.sound.clip import Band, Clip
from archesong.sound.decoding import resample
from archesong.sound.spectra import at_unit_peak


class View(NamedTuple):
    """One way of describing a clip, as at least one vector."""

    vectors: Floats
    """Shape (vectors, features), float32."""
    times: Floats
    """The centre of each vector, in seconds from the start of the recording."""
    span: float
    """How many seconds one vector describes."""
    weights: Floats | None = None
    """How much each vector counts, where they do not count alike."""


Views = dict[str, View]


class FrontEnd(Part):
    """Turns clips into vectors, in a band that follows the training data."""

    settings: ClassVar[dict[str, Setting]] = {
        "low_hz": Setting(float, "Bottom of the band. Empty: follow the data.", 0, 200_000),
        "high_hz": Setting(float, "Top of the band. Empty: follow the data.", 200, 230_000),
    }
    stored: ClassVar[tuple[str, ...]] = ("band_", "rate_")

    margin: ClassVar[float] = 1.0
    """Seconds of audio wanted on each side of a marked call, for context and the noise floor."""

    low_hz: float | None
    high_hz: float | None
    band_: Band
    rate_: int

    def fit(self, clips: Sequence[Clip], labels: Sequence[str]) -> Self:
        """Adapt to a sample of the training clips, a few of each class."""
        self.check_settings()
        self.band_ = choose_band(clips, labels, self.low_hz, self.high_hz)
        self.rate_ = analysis_rate(self.band_[1])
        return self

    @property
    def reach(self) -> float:
        """How much of the `margin` bears on the vectors of a marked call."""
        return self.margin

    def transform(self, clip: Clip) -> Views:
        """The views of any clip, however short or silent. Safe to call from several threads."""
        raise NotImplementedError

    def stands_out(self, clip: Clip, views: Views) -> bool:
        """False for silence and steady noise. `views` is what `transform` made of `clip`."""
        return occupied_band(clip, self.band_) is not None

    def restored(self) -> None:
        low, high = self.band_
        self.band_ = (float(low), float(high))
        if self.rate_ not in RATES or not 0 <= low < high <= self.rate_ / 2:
            raise ValueError("its frequency band is impossible")

    def _prepared(self, clip: Clip) -> Floats:
        """The clip's samples at the analysis rate, without gain, and never empty."""
        samples = resample(clip.samples, clip.rate, self.rate_)
        return at_unit_peak(samples) if len(samples) else np.zeros(1, np.float32)
