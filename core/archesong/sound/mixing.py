"""One channel out of several, without a DC offset.

A file has one mix, so a sample's value does not depend on which part is read, or in what blocks.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from archesong.arrays import Floats

_DEAD_POWER = 1e-4
# Beyond what unrelated noise reaches by chance in a fraction of a second.
_OPPOSED_CORRELATION = -0.05


@dataclass(frozen=True)
class Mix:
    """A weight for each channel, and the offset that their sum carries."""

    weights: Floats
    offset: np.float32

    @classmethod
    def fit(cls, pieces: Sequence[Floats]) -> "Mix":
        """The mix that suits pieces of a file, each (frames, channels)."""
        weights = _weights(pieces) if pieces[0].shape[1] > 1 else np.ones(1, np.float32)
        unshifted = cls(weights, np.float32(0))
        # The median ignores a recorder's thump at switch-on, and keeps digital silence at zero.
        means = [unshifted.apply(piece).mean(dtype=np.float64) for piece in pieces]
        return cls(weights, np.float32(np.median(means)))

    def apply(self, frames: Floats) -> Floats:
        """(frames, channels) as one channel."""
        if len(self.weights) == 1:
            return frames[:, 0] - self.offset
        # Not a matrix product, whose rounding would depend on the number of frames.
        mono = frames[:, 0] * self.weights[0]
        for channel in range(1, len(self.weights)):
            mono += frames[:, channel] * self.weights[channel]
        mono -= self.offset
        return mono


def _weights(pieces: Sequence[Floats]) -> Floats:
    """The mean of the live channels, with those in opposite phase turned over."""
    # Differences, so that neither an offset nor the rumble of wind decides.
    steps = np.concatenate([piece[1::7] - piece[:-1:7] for piece in pieces], dtype=np.float64)
    covariance = steps.T @ steps
    power = covariance.diagonal()
    loudest = power.argmax()
    opposed = covariance[loudest] < _OPPOSED_CORRELATION * np.sqrt(power * power[loudest])
    live = power >= _DEAD_POWER * power[loudest]
    signs = np.where(opposed == opposed[live.argmax()], 1, -1)
    return (signs / live.sum()).astype(np.float32)
