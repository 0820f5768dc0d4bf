"""A table of measurements, as people save it, made ready for archetypal analysis."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import numpy as np

from archesong.arrays import Floats
from archesong.datasets.formats.annotation import RowError
from archesong.datasets.formats.cells import read_lines, read_sheets, split_line, split_lines
from archesong.datasets.formats.numbers import Numbers
from archesong.datasets.formats.table import DELIMITERS, HEADER_LINES
from archesong.errors import BadFileError, SettingError

MAX_MEGABYTES = 5
MAX_ROWS = 10_000
MAX_COLUMNS = 100
MAX_GROUPS = 10

_MISSING = ("", "na", "n/a", "nan")
_NUMBER_LIKE = re.compile(r"[+\-−]?[.,]?\d[\d.,'\s]*([eE][+-]?\d+)?")
_AMBIGUOUS = re.compile(r"[+\-−]?\d{1,3}[.,]\d{3}")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


class Samples(NamedTuple):
    """Chosen columns at equal spread, so that their units do not count, and within -1 to 1."""

    columns: list[str]
    scaled: Floats
    centre: Floats
    scale: Floats
    groups: list[str]
    """Each row's group, if the table has such a column."""
    n_left_out: int
    """Rows with text or an empty cell in a chosen column."""

    def restored(self, atoms: Floats) -> Floats:
        """`atoms` in the table's own units."""
        return atoms * self.scale + self.centre

    def percentiles(self, atoms: Floats) -> Floats:
        """For each atom and column, the share of rows under it, in percent. Ties count half."""
        differences = (atoms[:, None] - self.scaled).round(9)
        return 50 + 50 * np.sign(differences).mean(axis=1)


@dataclass(frozen=True)
class Measurements:
    name: str
    numbers: dict[str, Floats]
    """The columns that hold mostly numbers, with NaN for their other cells."""
    texts: dict[str, list[str]]

    def usual_columns(self) -> list[str]:
        """The columns of numbers, without those that count the rows or are half empty."""
        usual = [
            name
            for name, values in self.numbers.items()
            if np.isnan(values).mean() < 0.5 and not _counts_rows(values)
        ]
        return usual or list(self.numbers)

    def samples(self, columns: Sequence[str]) -> Samples:
        if not columns:
            raise SettingError("Choose at least one column.")
        values = np.column_stack([self.numbers[name] for name in columns])
        whole = np.isnan(values).sum(axis=1) == 0
        if not whole.any():
            raise BadFileError(self.name, "has no row with a number in every chosen column")
        values = values[whole]
        centre = values.mean(axis=0)
        spread = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1.0)
        scale = spread * (np.abs((values - centre) / spread).max() or 1.0)
        few = (cells for cells in self.texts.values() if 1 < len(set(cells)) <= MAX_GROUPS)
        groups = [
            cell or "(empty)" for cell, kept in zip(next(few, []), whole, strict=False) if kept
        ]
        left_out = int((~whole).sum())
        return Samples(list(columns), (values - centre) / scale, centre, scale, groups, left_out)


def wine() -> Measurements:
    """The 178 wines and 13 measurements that ship with scikit-learn (Forina and others, UCI)."""
    from sklearn.datasets import load_wine

    data = load_wine()
    names = [name.replace("_of_diluted_wines", "").replace("_", " ") for name in data.feature_names]
    cultivars = [f"cultivar {target + 1}" for target in data.target]
    return Measurements("Wine", dict(zip(names, data.data.T, strict=True)), {"cultivar": cultivars})


def read_measurements(path: Path) -> Measurements:
    """A delimited text file, or a workbook's longest sheet. It need not have a header."""
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise BadFileError(path, f"is larger than {MAX_MEGABYTES} MB")
    names, rows = _header_and_body(_rows(path))
    width = max(map(len, [names, *rows]))
    if len(rows) > MAX_ROWS or width > MAX_COLUMNS:
        raise BadFileError(path, f"has more than {MAX_ROWS:,} rows or {MAX_COLUMNS} columns")
    reader = Numbers(cell for row in rows for cell in row if _NUMBER_LIKE.fullmatch(cell))
    table = Measurements(path.name, {}, {})
    for number, (name, *cells) in enumerate(zip_longest(names, *rows, fillvalue=""), 1):
        name = name or f"column {number}"
        while name in table.numbers or name in table.texts:
            name = f"{name} ({number})"
        values = np.array([_number(path, reader, cell, name) for cell in cells])
        if 2 * np.isfinite(values).sum() > sum(cell.casefold() not in _MISSING for cell in cells):
            table.numbers[name] = values
        else:
            table.texts[name] = cells
    if not table.numbers:
        raise BadFileError(path, "has no column of numbers")
    return table


def _rows(path: Path) -> list[list[str]]:
    if path.suffix.lower() == ".xlsx":
        lines = max(read_sheets(path).values(), key=len, default=[])
    else:
        text = read_lines(path)
        lines = split_lines(path, text, _delimiter(text[:HEADER_LINES]))
    return [cells for _, cells in lines]


def _header_and_body(rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """Titles, repeats of the header and a closing total belong to neither."""
    counts = [sum(bool(_NUMBER_LIKE.fullmatch(cell)) for cell in row) for row in rows]
    if not any(counts):
        return [], []
    # A header or a title can hold a year, but not as many numbers as most rows.
    usual = mode(count for count in counts if count)
    first = next(i for i, count in enumerate(counts) if count >= usual)
    above = (row for row in rows[:first] if any(map(_is_name, row)))
    header = max(above, key=lambda row: sum(map(bool, row)), default=[])
    below = rows[rows.index(header) + 1 :] if header else rows
    body = [row for row in below if row != header]
    if body and _TOTAL.fullmatch(next(filter(None, body[-1]))):
        body.pop()
    # R writes no header cell above its row names.
    if header and all(len(row) == len(header) + 1 and row[-1] for row in body):
        header = ["", *header]
    return header, body


def _is_name(cell: str) -> bool:
    return cell.casefold() not in _MISSING and not _NUMBER_LIKE.fullmatch(cell)


def _delimiter(lines: list[str]) -> str:
    """The first that splits most lines. A comma comes late, since it can be a decimal mark."""
    lines = [line for line in lines if line.strip()]
    for delimiter in DELIMITERS:
        if 2 * sum(len(split_line(line, delimiter)) > 1 for line in lines) > len(lines):
            return delimiter
    return " "


def _number(path: Path, reader: Numbers, cell: str, column: str) -> float:
    try:
        value = reader.read(cell, f"a value of {column!r}")
    except RowError as error:
        if _AMBIGUOUS.fullmatch(cell):
            raise BadFileError(path, str(error)) from error
        return np.nan
    if value is not None and abs(value) > 1e100:
        raise BadFileError(path, f"holds {value:g}; numbers may reach 1e100")
    return np.nan if value is None else value


def _counts_rows(values: Floats) -> bool:
    return len(values) > 3 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
