"""An example: a recording, or a marked part of one, and what it is."""

from dataclasses import dataclass
from pathlib import Path

from archesong.arrays import Floats
from archesong.errors import BadFileError
from archesong.sound.clip import Band, Clip
from archesong.sound.decoding import read_audio

UNKNOWN = "unknown"
"""The label that means "not labelled", in any case."""


@dataclass(frozen=True)
class Example:
    """A sound in a recording.

    Attributes
    ----------
    file : the recording
    label : the class, or None if nobody has said
    start, end : seconds from the start of the recording; None for its own start and end
    band : the lowest and highest frequency, if somebody marked them
    group : examples of one group are not independent. By default it is the recording.
    """

    file: Path
    label: str | None = None
    start: float | None = None
    end: float | None = None
    band: Band | None = None
    group: str = ""

    def __post_init__(self) -> None:
        label = (self.label or "").strip()
        object.__setattr__(self, "label", None if label.casefold() in {"", UNKNOWN} else label)
        if not isinstance(self.file, Path):
            object.__setattr__(self, "file", Path(self.file))
        object.__setattr__(self, "group", self.group or self.file.as_posix())

    @property
    def marked(self) -> bool:
        """Whether this is a part of its recording that somebody chose."""
        return self.start is not None or self.end is not None

    @property
    def has_own_group(self) -> bool:
        """Whether somebody named a group other than the recording."""
        return self.group != self.file.as_posix()

    def span(self, margin: float = 0.0) -> tuple[float, float]:
        """The seconds to read for this example and `margin` on each side."""
        end = float("inf") if self.end is None else self.end + margin
        return max((self.start or 0.0) - margin, 0.0), end

    def read(self, margin: float = 0.0) -> Clip:
        """The sound, with up to `margin` seconds of the recording on each side."""
        start, end = self.span(margin)
        samples, rate = read_audio(self.file, start, end)
        return self.cut(samples, rate, start, margin)

    def cut(self, samples: Floats, rate: int, samples_start: float, margin: float) -> Clip:
        """What `read` gives, out of samples that were read from `samples_start` seconds on."""
        origin = round(samples_start * rate)
        available = (origin + len(samples)) / rate
        start = max(self.start or 0.0, 0.0)
        if not len(samples) or start >= available:
            raise BadFileError(self.file, f"has no audio at {start:g} s, where a call is marked")
        end = available if self.end is None else min(self.end, available)
        if round(end * rate) <= round(start * rate):
            raise BadFileError(self.file, f"the call marked at {start:g} s has no length")
        first, last = (round(min(time, available) * rate) for time in self.span(margin))
        part = samples[first - origin : last - origin]
        # A view would keep its neighbours' audio alive, and show them its changes.
        return Clip(part.copy(), rate, first / rate, start, end, self.band, self.marked)
