"""What every format of labels is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from archesong.errors import BadFileError
from archesong.sound.clip import Band
from archesong.sound.decoding import MAX_DAYS

MAX_MEGABYTES = 100
MAX_ROWS = 1_000_000


@dataclass(frozen=True)
class Annotation:
    """One row of a table or of an annotation file, as it was written.

    Attributes
    ----------
    start, end : seconds in the recording; equal for a point
    file : the recording, if the row names one. The path may be another computer's.
    splits : the row's side in each fixed split
    line : where the row stands, for messages
    fault : why the row cannot be used, if it cannot
    """

    start: float | None = None
    end: float | None = None
    label: str = ""
    band: Band | None = None
    file: str = ""
    group: str = ""
    splits: dict[str, str] = field(default_factory=dict, hash=False)
    line: int = field(default=0, compare=False)
    fault: str = ""


class Mark(Protocol):
    """What the writers need: an `Annotation`, an `Example` with both its times, or the like."""

    @property
    def start(self) -> float | None: ...
    @property
    def end(self) -> float | None: ...
    @property
    def label(self) -> str | None: ...
    @property
    def band(self) -> Band | None: ...


class RowError(ValueError):
    """A fault in one row, which costs no other row."""


class NotLabelsError(BadFileError):
    """A file that is in none of the formats. In a folder it is somebody's notes."""


class LabelColumnError(BadFileError):
    """The user must say which of `candidates` holds the labels, by `label_column`."""

    def __init__(self, file: Path, question: str, candidates: Sequence[str]) -> None:
        choices = ", ".join(map(repr, candidates)) or "(there is none)"
        super().__init__(file, f"{question}: name the label column, one of {choices}")
        self.candidates = tuple(candidates)


def check_times(start: float | None, end: float | None) -> None:
    """Raise `RowError` unless these can be the times of a sound."""
    for time in (start, end):
        if time is not None and not 0 <= time <= MAX_DAYS * 86_400:
            raise RowError(f"{time:g} s is not a time in a recording")
    if start is not None and end is not None and end < start:
        raise RowError(f"it ends at {end:g} s, before its start at {start:g} s")


def band_of(low: float | None, high: float | None) -> Band | None:
    """The band between two bounds. Editors write a missing bound as -1, or both as one value."""
    low = max(low or 0.0, 0.0)
    if high is None or high <= 0 or high == low:
        return None
    if high < low:
        raise RowError(f"its high frequency, {high:g} Hz, is below its low one, {low:g} Hz")
    return low, high
