"""CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

_FORMULA = re.compile(r"'*[=+\-@\t\r].", re.DOTALL)
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def as_text_cell(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def from_text_cell(cell: str) -> str:
    """Undo `as_text_cell`, so that our own exports read back as they were."""
    return cell[1:] if cell.startswith("'") and as_text_cell(cell[1:]) == cell else cell


def csv_text(
    columns: Sequence[str], rows: Iterable[Mapping[str, object]], *, delimiter: str = ","
) -> str:
    """A table with a header. A missing value or `None` is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(as_text_cell, columns))
    for row in rows:
        cells = (row.get(column) for column in columns)
        writer.writerow(as_text_cell(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue()
