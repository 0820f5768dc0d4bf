"""The plain table: `file` and `label`, and perhaps times, a band, a group and splits."""

import re
from collections.abc import Iterable, Sequence

from archesong.datasets.formats.annotation import Annotation, RowError, band_of, check_times
from archesong.datasets.formats.table import Row, Table
from archesong.errors import BadFileError
from archesong.spreadsheets import csv_text

_FILE = (
    *("file", "filepath", "file path", "path", "filename", "file name", "audio file"),
    *("sound file", "sound files", "recording", "audio"),
)
_START = ("start", "start time", "starttime", "begin", "begin time", "onset", "offset")
_END = ("end", "end time", "endtime", "stop", "stop time", "offset")
_LOW = ("low", "low freq", "low frequency", "min freq", "fmin")
_HIGH = ("high", "high freq", "high frequency", "max freq", "fmax")
_OTHER_UNIT = re.compile(r"(start|begin|onset)( time)? (ms|msec|milliseconds|mins?|samples?)")
KEYS = {*_FILE, *_START, *_END, *_LOW, *_HIGH, "duration", "group"}


def recognises(table: Table) -> bool:
    """Whether the table says which recordings it is about, or where in one."""
    return file_column(table) is not None or None not in _time_columns(table)[:2]


def file_column(table: Table) -> int | None:
    """The column that names the recordings."""
    return table.column(*_FILE)


def own_columns(table: Table) -> list[int]:
    """The columns that may hold labels."""
    return [c for c, key in enumerate(table.keys) if key not in KEYS and not _is_split(key)]


def read(table: Table, label: int | None) -> list[Annotation]:
    """One annotation a row, with the labels of the column `label`."""
    file, group = file_column(table), table.column("group")
    start, end, duration = _time_columns(table)
    low, high = table.column(*_LOW), table.column(*_HIGH)
    if low is None or high is None:
        low = high = None
    splits = {table.names[c]: c for c, key in enumerate(table.keys) if _is_split(key)}
    numbers = table.numbers(start, end, duration, low, high)

    def annotation(row: Row) -> Annotation:
        if file is not None and not row[file]:
            raise RowError("it names no file")
        first, last = numbers.read(row[start], "the start"), numbers.read(row[end], "the end")
        if first is None and (file is None or (start is not None and last is not None)):
            raise RowError("the start is missing")
        if first is not None and duration is not None:
            last = first + numbers.require(row[duration], "the duration")
        check_times(first, last)
        band = band_of(*(numbers.read(row[bound], "a frequency") for bound in (low, high)))
        sides = {name: row[column].casefold() for name, column in splits.items()}
        return Annotation(first, last, row[label], band, row[file], row[group], sides, row.line)

    return table.annotations(annotation, file)


def text(annotations: Iterable[Annotation], splits: Sequence[str] = ()) -> str:
    """The CSV that `read` turns back into these annotations."""
    columns = ["file", "label", "group", "start", "end", "low_hz", "high_hz"]
    rows = (
        dict(
            zip(columns, (a.file, a.label, a.group, a.start, a.end, *(a.band or ())), strict=False)
        )
        | a.splits
        for a in annotations
    )
    return csv_text([*columns, *splits], rows)


def _is_split(key: str) -> bool:
    return key.startswith("split")


def _time_columns(table: Table) -> tuple[int | None, int | None, int | None]:
    """The start, and the end or else the duration."""
    start = table.column(*_START)
    if start is None and (odd := next(filter(_OTHER_UNIT.fullmatch, table.keys), None)):
        cause = f"has times in {odd!r}: give them in seconds, in columns called start and end"
        raise BadFileError(table.path, cause)
    # "offset" is the end beside an onset, and the start beside a duration.
    end = table.column(*(key for key in _END if start is None or key != table.keys[start]))
    duration = table.column("duration") if end is None and start is not None else None
    if start is None or (end is None and duration is None):
        # Alone, a "start time" is more likely the hour at which the recording began.
        return table.column("start"), table.column("end"), None
    return start, end, duration
