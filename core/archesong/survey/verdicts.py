"""What a listener decided about stretches of audio, and the SQLite file that keeps it.

A verdict names the audio by its content and the stretch by its time. It names no model and no
scan, so it holds for every later one, also after the recordings have been moved.
"""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from archesong.datasets.examples import tidy
from archesong.datasets.identity import audio_id
from archesong.errors import BadFileError, SettingError
from archesong.sound.clip import Band
from archesong.survey.sqlite_files import SqliteFormat

CONFIRMED, REJECTED, UNSURE = ANSWERS = "confirmed", "rejected", "unsure"
UNCHECKED = "unchecked"

# Rows are only added, and the latest one holds, so undoing is deleting. AUTOINCREMENT keeps one
# tab's undo from meeting a number that another tab has since been given.
_FORMAT = SqliteFormat(
    "file of verdicts",
    b"ArVe",
    1,
    """CREATE TABLE verdicts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, audio TEXT NOT NULL, file TEXT NOT NULL,
        start REAL NOT NULL, "end" REAL NOT NULL, label TEXT NOT NULL, answer TEXT NOT NULL,
        low_hz REAL, high_hz REAL, "instead" TEXT NOT NULL, given TEXT NOT NULL
    )""",
)


@dataclass(frozen=True)
class Verdict:
    """Whether `label` is heard from `start` to `end` seconds of a recording.

    Attributes
    ----------
    answer : one of `ANSWERS`
    band : where the sound lies. None for a stretch in which no sound was pointed out.
    instead : what a rejected sound really is, if it was relabelled
    """

    file: str | Path
    start: float
    end: float
    label: str
    answer: str
    band: Band | None = None
    instead: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "file", Path(self.file).as_posix())
        object.__setattr__(self, "instead", tidy(self.instead))
        if self.answer not in ANSWERS:
            raise SettingError(f"a verdict is one of {', '.join(ANSWERS)}, not {self.answer!r}")
        if not 0 <= self.start < self.end:
            raise SettingError(f"{self.start} s to {self.end} s is not a stretch of a recording")
        if self.instead and self.answer != REJECTED:
            raise SettingError("only a rejected sound can be something else instead")

    def overlap(self, start: float, end: float) -> float:
        """The seconds that it shares with another stretch."""
        return max(min(self.end, end) - max(self.start, start), 0.0)

    def reaches(self, band: tuple[Any, Any] | None) -> Any:
        """Whether it bears on a band, or on arrays of bounds. What has no band is in every band."""
        if self.band is None or band is None:
            return True
        return np.logical_not((band[0] >= self.band[1]) | (band[1] <= self.band[0]))


# Every key press reads all the verdicts again, and only one of them is new.
_verdict = lru_cache(maxsize=2**16)(Verdict)


class VerdictStore:
    """The verdicts in one file, which any number of tabs and processes may use at once."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)

    def add(self, verdicts: Iterable[Verdict]) -> list[int]:
        """Store all of them or none, and return the numbers that `remove` takes."""
        given = datetime.now(UTC).isoformat(timespec="seconds")
        rows = []
        for verdict in verdicts:
            if not (audio := audio_id(Path(verdict.file))):
                raise BadFileError(verdict.file, "no such file, or it cannot be read")
            said = verdict.start, verdict.end, verdict.label, verdict.answer
            band = verdict.band or (None, None)
            rows.append((audio, verdict.file, *said, *band, verdict.instead, given))
        _FORMAT.create(self.path)
        query = "INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        with _FORMAT.transaction(self.path) as database:
            return [database.execute(query, row).lastrowid or 0 for row in rows]

    def remove(self, numbers: Iterable[int]) -> None:
        """Take verdicts back. Whatever they had overruled holds again."""
        with _FORMAT.transaction(self.path) as database:
            database.executemany("DELETE FROM verdicts WHERE id = ?", [(n,) for n in numbers])

    def about(self, files: Iterable[str | Path] | None = None) -> list[Verdict]:
        """The verdicts that hold, oldest first: all, or those on the audio that `files` contain.

        `files` may map each path to the `audio` id that a scan noted. That spares opening every
        file, and holds for one that is out of reach, or whose path another site's card has taken.
        """
        stored = self._rows()
        ids = files if isinstance(files, Mapping) else {}
        paths: dict[str, list[str]] = {audio: [] for audio, _ in stored}
        last_seen = {str(verdict.file): audio for audio, verdict in stored}
        for file in dict.fromkeys(last_seen if files is None else files) if stored else ():
            name = str(file) if file in ids else Path(file).as_posix()
            audio = ids.get(name) or audio_id(Path(name)) or last_seen.get(name, "")
            if audio in paths:
                paths[audio].append(name)
        found = ((v, file) for audio, v in stored for file in paths[audio])
        return latest([v if v.file == file else replace(v, file=file) for v, file in found])

    def _rows(self) -> list[tuple[str, Verdict]]:
        # The file is empty while its first verdict is being stored.
        if not self.path.is_file() or not self.path.stat().st_size:
            return []
        with _FORMAT.transaction(self.path) as database:
            rows = database.execute("SELECT * FROM verdicts ORDER BY id").fetchall()
        return [
            (audio, _verdict(file, start, end, label, answer, high and (low, high), instead))
            for _, audio, file, start, end, label, answer, low, high, instead, _ in rows
        ]


def latest(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Without those that a later verdict on the same sound and label has overruled."""
    later: dict[tuple[object, str], list[Verdict]] = defaultdict(list)
    kept, by_start = [], attrgetter("start")
    for verdict in reversed(verdicts):
        others = later[verdict.file, verdict.label]
        # One on the same sound starts within this one's length of it.
        first = bisect_left(others, 2 * verdict.start - verdict.end, key=by_start)
        near = others[first : bisect_right(others, verdict.end, key=by_start)]
        if not any(_same_sound(verdict, other) for other in near):
            insort(others, verdict, key=by_start)
            kept.append(verdict)
    return kept[::-1]


def with_relabels(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """The verdicts that hold, once each relabelling also confirms its new label."""
    spelt_out = []
    for verdict in verdicts:
        spelt_out.append(verdict)
        if verdict.instead:
            spelt_out.append(replace(verdict, label=verdict.instead, answer=CONFIRMED, instead=""))
    return latest(spelt_out)


def _same_sound(one: Verdict, other: Verdict) -> bool:
    longer = max(one.end - one.start, other.end - other.start)
    return one.overlap(other.start, other.end) >= longer / 2 and bool(one.reaches(other.band))
