"""A piece of a recording in memory."""

from dataclasses import dataclass, replace

from archesong.arrays import Floats

Band = tuple[float, float]
"""The lowest and the highest frequency, in Hz."""


@dataclass(frozen=True)
class Clip:
    """A sound and the audio around it. All times are seconds from the start of the recording.

    Attributes
    ----------
    samples : one channel of float32, the margin included
    rate : samples a second
    offset : the time of the first sample
    start, end : where the sound lies
    band : where it lies in frequency, if somebody said
    marked : whether `start` and `end` enclose a call. If not, the calls have yet to be found.
    """

    samples: Floats
    rate: int
    offset: float
    start: float
    end: float
    band: Band | None = None
    marked: bool = False

    @classmethod
    def whole(cls, samples: Floats, rate: int) -> "Clip":
        """All of a recording."""
        return cls(samples, rate, 0.0, 0.0, len(samples) / rate)

    @property
    def sound(self) -> Floats:
        """The samples from `start` to `end`, without the margin."""
        first, last = (round((time - self.offset) * self.rate) for time in (self.start, self.end))
        return self.samples[max(first, 0) : last]

    def narrowed(self, margin: float) -> "Clip":
        """The same sound, with at most `margin` seconds on each side."""
        first = max(round((self.start - margin - self.offset) * self.rate), 0)
        last = round((self.end + margin - self.offset) * self.rate)
        offset = self.offset + first / self.rate
        return replace(self, samples=self.samples[first:last], offset=offset)


@dataclass(frozen=True)
class Call:
    """A stretch of a recording, in seconds, in which something is heard."""

    start: float
    end: float
    band: Band | None = None
