"""An example: a recording, or a marked part of one, and what it is."""

import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from archesong.arrays import Floats
from archesong.errors import BadFileError
from archesong.labels import UNKNOWN
from archesong.sound.clip import Band, Clip
from archesong.sound.decoding import read_audio

_SPACES = re.compile(r"[\s\x00-\x1f\x7f\u200b\ufeff]+")


def tidy(text: str) -> str:
    """`text` on one line, with single plain spaces and none at its ends."""
    return _SPACES.sub(" ", text).strip()


def past_the_end(start: float) -> str:
    """The cause to give for a mark that lies beyond its recording."""
    return f"ends before the call marked at {start:g} s"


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
    fault : why an input could not be understood, if so. Reading it raises this.
    """

    file: Path
    label: str | None = None
    start: float | None = None
    end: float | None = None
    band: Band | None = None
    group: str = ""
    fault: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        settle = partial(object.__setattr__, self)
        if not isinstance(self.file, Path):
            settle("file", Path(self.file))
        label = tidy(self.label or "")
        settle("label", None if label.casefold() in {"", UNKNOWN} else label)
        settle("group", self.group or self.file.as_posix())
        if self.start is None and self.end is not None:
            settle("start", 0.0)

    @property
    def marked(self) -> bool:
        """Whether this is a part of its recording that somebody chose."""
        return self.start is not None

    @property
    def has_own_group(self) -> bool:
        """Whether somebody named a group other than the recording."""
        return self.group != self.file.as_posix()

    @property
    def place(self) -> tuple[Path, float | None, float | None, Band | None]:
        """What stays the same when an example gets another label or group."""
        return self.file, self.start, self.end, self.band

    def span(self, margin: float = 0.0) -> tuple[float, float]:
        """The seconds to read for this example and `margin` on each side."""
        end = float("inf") if self.end is None else self.end + margin
        return max((self.start or 0.0) - margin, 0.0), end

    def read(self, margin: float = 0.0) -> Clip:
        """The sound, with up to `margin` seconds of the recording on each side."""
        if self.fault:
            raise BadFileError(self.file, self.fault)
        start, end = self.span(margin)
        samples, rate = read_audio(self.file, start, end)
        return self.cut(samples, rate, start, margin)

    def cut(self, samples: Floats, rate: int, samples_start: float, margin: float) -> Clip:
        """What `read` gives, out of samples that were read from `samples_start` seconds on."""
        origin = round(samples_start * rate)
        available = (origin + len(samples)) / rate
        start = max(self.start or 0.0, 0.0)
        if not len(samples) or start >= available:
            raise BadFileError(self.file, past_the_end(start))
        end = available if self.end is None else min(self.end, available)
        if round(end * rate) <= round(start * rate):
            raise BadFileError(self.file, f"the call marked at {start:g} s has no length")
        first, last = (round(min(time, available) * rate) for time in self.span(margin))
        part = samples[first - origin : last - origin]
        # A view would keep its neighbours' audio alive, and show them its changes.
        return Clip(part.copy(), rate, first / rate, start, end, self.band, self.marked)
