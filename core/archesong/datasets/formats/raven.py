"""Raven's selection tables."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from archesong.datasets.examples import tidy
from archesong.datasets.formats.annotation import Annotation, Mark, RowError, band_of, check_times
from archesong.datasets.formats.table import Row, Table
from archesong.errors import BadFileError
from archesong.labels import UNKNOWN
from archesong.sound.clip import Band
from archesong.spreadsheets import csv_text

KEYS = {"selection", "view", "channel", "begin time", "end time", "begin file", "begin path"}
# Raven's measurements end in a unit, but for these.
_MEASUREMENT = re.compile(
    r".*\((s|hz|khz|hz/ms|db.*|u.*|bits|samples|frames|deg)\)|.* rel(\.|ative)|pfc .*|"
    r"(begin|end) .*|selection|view|channel|confidence|score|occupancy",
    re.IGNORECASE,
)
# File Offset is written with fewer decimals than Begin Time.
_OFFSET_ROUNDING = 0.001


def recognises(table: Table) -> bool:
    """Whether this is a selection table."""
    return table.has("begin time") and not table.has("file")


def own_columns(table: Table) -> list[int]:
    """The columns that the user added."""
    return [column for column, name in enumerate(table.names) if not _MEASUREMENT.fullmatch(name)]


def read(table: Table, label: int | None) -> list[Annotation]:
    """One annotation a selection, however many views list it, timed within its own file."""
    selection, file = table.column("selection"), table.column("begin path", "begin file")
    keys = "begin time", "end time", "delta time", "file offset", "low freq", "high freq"
    begin, end, delta, offset, low, high = map(table.column, keys)
    numbers = table.numbers(begin, end, delta, offset, low, high)
    if offset is None and len({row[file] for row in table.rows} - {""}) > 1:
        cause = "covers several recordings: add the measurement File Offset (s) in Raven"
        raise BadFileError(table.path, cause)

    def annotation(row: Row) -> Annotation:
        if row[selection] and not row[selection][0].isdigit():
            raise RowError(f"{row[selection][:40]!r} is not a selection's number")
        first = numbers.require(row[begin], "Begin Time")
        if end is None and delta is not None:
            last = first + numbers.require(row[delta], "Delta Time")
        else:
            last = numbers.require(row[end], "End Time")
        if offset is not None:
            within = numbers.require(row[offset], "File Offset")
            if abs(within - first) > _OFFSET_ROUNDING:
                first, last = within, round(within + last - first, 9)
        check_times(first, last)
        band = band_of(numbers.read(row[low], "Low Freq"), numbers.read(row[high], "High Freq"))
        return Annotation(first, last, row[label], band, row[file], line=row.line)

    selections: dict[object, Annotation] = {}
    for row, new in zip(table.rows, table.annotations(annotation, file), strict=True):
        # Without numbers, the label tells two selections of one stretch apart.
        identity = row[selection] or new.label, row[begin], row[end], new.file, new.fault
        old = selections.setdefault(identity, new)
        if old is not new:
            selections[identity] = replace(
                old, label=old.label or new.label, band=old.band or new.band
            )
    return list(selections.values())


def text(
    marks: Iterable[Mark],
    *,
    full_band: Band = (0.0, 0.0),
    file: str | None = None,
    extra: Mapping[str, Sequence[object]] | None = None,
) -> str:
    """The selection table of one recording, with the labels under `Annotation`.

    Parameters
    ----------
    full_band : the bounds of a mark that has none; give 0 to half the rate for a visible box
    file : the recording's name or path, for `Begin Path`
    extra : more columns, such as a confidence, with a value for each mark
    """
    # Raven knows no quoted cells. A path's spaces must stay as they are, or it leads nowhere.
    extra, path = extra or {}, re.sub(r"[\t\r\n]", " ", file or "")
    columns = ["Selection", "View", "Channel", "Begin Time (s)", "End Time (s)"]
    columns += ["Low Freq (Hz)", "High Freq (Hz)"]
    columns += ["Begin Path", "File Offset (s)"] if file else []
    columns += ["Annotation", *extra]
    rows = []
    for index, mark in enumerate(marks):
        start, end = f"{mark.start:.6f}", f"{mark.end:.6f}"
        cells: list[object] = [index + 1, "Spectrogram 1", 1, start, end]
        cells += [f"{bound:.1f}" for bound in mark.band or full_band]
        cells += [path, start] if file else []
        cells += [tidy(mark.label or UNKNOWN), *(values[index] for values in extra.values())]
        rows.append(dict(zip(columns, cells, strict=True)))
    return csv_text(columns, rows, delimiter="\t")
