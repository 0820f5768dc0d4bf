"""The front end of the comparison methods that work on spectrograms."""

import numpy as np

from archesong.arrays import Floats, Integers
from archesong.sound.front_ends import MfccFrontEnd
from archesong.sound.front_ends.framed import FramedFrontEnd

_NOISE_SECONDS = 0.5


class MelFrontEnd(MfccFrontEnd):
    """Magnitudes in 40 mel bands, above each band's median, compressed. None is negative."""

    settings = FramedFrontEnd.settings
    view_name = "mel"

    def _describe_frames(self, samples: Floats, chosen: Integers, source_rate: int) -> Floats:
        magnitudes = np.exp(self._log_mel(samples, chosen, source_rate) / 2)
        return np.sqrt(np.maximum(magnitudes - np.median(magnitudes, axis=0), 0))

    @property
    def reach(self) -> float:
        return super().reach + _NOISE_SECONDS
