"""Rows of text out of delimited files and workbooks."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from archesong.datasets.formats.annotation import MAX_MEGABYTES, MAX_ROWS
from archesong.errors import BadFileError
from archesong.files import unreadable

Line = tuple[int, list[str]]
"""A line's number, and its cells without outer spaces."""

_MAX_WORKBOOK_CELLS = 10_000_000


def read_lines(path: Path) -> list[str]:
    """The lines of a text file, with their ends."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        cause = "is not UTF-8 text: save it again as UTF-8 (in Excel, as “CSV UTF-8” or xlsx)"
        raise BadFileError(path, cause) from error
    except OSError as error:
        raise unreadable(path, error) from error
    if text.count("\n") > MAX_ROWS:
        raise BadFileError(path, f"has more than {MAX_ROWS:,} lines")
    return io.StringIO(text).readlines()


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line that is taken alone."""
    try:
        return _stripped(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
    except csv.Error:
        return []


def split_lines(path: Path, lines: list[str], delimiter: str, skip: int = 0) -> list[Line]:
    """The rows that hold anything, after the first `skip` lines."""
    trimmed = (line.rstrip(" \n") + "\n" for line in lines[skip:])
    reader = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, number = [], skip + 1
    try:
        for cells in reader:
            if delimiter == "\t" and any("\n" in cell and "\t" in cell for cell in cells):
                raise csv.Error("two ditto marks enclose the rows between them")
            rows.append((number, _stripped(cells)))
            number = skip + reader.line_num + 1
    except csv.Error as error:
        if delimiter != "\t":
            raise BadFileError(path, f"line {number}: a quotation mark is out of place") from error
        # Raven and Audacity do not quote, so a quotation mark of theirs is part of the text.
        numbered = enumerate(lines[skip:], skip + 1)
        rows = [(number, _stripped(line.split("\t"))) for number, line in numbered]
    return [row for row in rows if any(row[1])]


def _stripped(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells]


def read_sheets(path: Path) -> dict[str, list[Line]]:
    """The rows that hold anything, of each visible sheet of an xlsx workbook."""
    import openpyxl

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > (
                MAX_MEGABYTES * 10**6
            ):
                raise BadFileError(path, f"unpacks to more than {MAX_MEGABYTES} MB")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: list(_sheet_rows(path, sheet)) for sheet in sheets}
    except BadFileError:
        raise
    # openpyxl lets through whatever its zip and XML readers raise.
    except Exception as error:
        raise BadFileError(path, "is not an xlsx workbook, or is damaged") from error


def _sheet_rows(path: Path, sheet: Any) -> Iterator[Line]:
    # Some programs state the size of a sheet wrongly.
    sheet.reset_dimensions()
    n_cells = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        n_cells += len(row) or 1
        if n_cells > _MAX_WORKBOOK_CELLS:
            raise BadFileError(path, f"has more than {_MAX_WORKBOOK_CELLS:,} cells in a sheet")
        if any(cells := [_shown(cell) for cell in row]):
            yield number, cells


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        # A class called 007 is stored as the number 7, with the format 000.
        padded = re.fullmatch("0+", cell.number_format or "")
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return "" if value is None else str(value).strip()
