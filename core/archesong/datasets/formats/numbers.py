"""Numbers as spreadsheets write them in different countries."""

import math
import re
import unicodedata
from collections.abc import Iterable

from archesong.datasets.formats.annotation import RowError

_MISSING = {"", "na", "n/a", "nan"}
_PLAIN = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([ ',.])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")


class Numbers:
    """Reads the numbers of one file, whose other numbers settle what `1,234` means."""

    def __init__(self, cells: Iterable[str], usual_mark: str = ".") -> None:
        marks = {
            "," if cell.rfind(",") > cell.rfind(".") else "."
            for cell in cells
            if ("," in cell or "." in cell) and cell[-1].isdigit() and not _EITHER.fullmatch(cell)
        }
        self._decimal_marks = marks or {usual_mark, "."}

    def read(self, cell: str, name: str) -> float | None:
        """The number in a cell of the column `name`, or None if it is blank."""
        text = unicodedata.normalize("NFKC", cell).replace("−", "-")
        if text.casefold() in _MISSING:
            return None
        if (either := _EITHER.fullmatch(text)) and either[1] not in self._decimal_marks:
            raise RowError(
                f"{name} is {cell!r}, which could be {text.replace(either[1], '')} or "
                f"{text.replace(',', '.')}: write the numbers with one decimal mark and no other"
            )
        value = math.nan
        if _PLAIN.fullmatch(text):
            value = float(text.replace(",", "."))
        elif grouped := _GROUPED.fullmatch(text):
            value = float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
        if not math.isfinite(value):
            raise RowError(f"{name} is {cell[:40]!r}, not a plain number")
        return value

    def require(self, cell: str, name: str) -> float:
        """The number in a cell that may not be blank."""
        if (value := self.read(cell, name)) is None:
            raise RowError(f"{name} is missing")
        return value
