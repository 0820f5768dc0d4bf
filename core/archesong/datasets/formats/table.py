"""A table with a header, wherever in the file the header stands, read by column names."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from archesong.datasets.formats.annotation import Annotation, LabelColumnError, RowError
from archesong.datasets.formats.cells import Line, read_sheets, split_line, split_lines
from archesong.datasets.formats.numbers import Numbers
from archesong.errors import BadFileError
from archesong.spreadsheets import from_text_cell

HEADER_LINES = 50
DELIMITERS = "\t;,|"
# In order of preference. Two columns of one rank leave the choice to the user.
LABEL_NAMES = (
    ("label",),
    ("species", "annotation", "class", "labels", "category", "taxon", "manual id"),
    ("common name", "species name", "class name"),
    ("scientific name",),
    ("species code",),
    ("sound type", "call type", "tag", "tags"),
)
_REMARKS = {"comment", "comments", "note", "notes", "remark", "remarks"}
_USUAL_UNIT = re.compile(r" (s|secs?|seconds|hz)$")


def key_of(name: str) -> str:
    """A column's name without case, punctuation or the usual unit: `Start_(s)` is `start`."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())
    return _USUAL_UNIT.sub("", " ".join(words))


@dataclass(frozen=True)
class Row:
    """The cells of one line."""

    line: int
    cells: list[str]

    def __getitem__(self, column: int | None) -> str:
        """The cell, which is blank in a short row or a column that the table lacks."""
        if column is None or column >= len(self.cells):
            return ""
        return from_text_cell(self.cells[column])


class Table:
    """Named columns and their rows. A column is known by its index."""

    def __init__(self, path: Path, lines: list[Line], delimiter: str = "") -> None:
        self.path, self._delimiter = path, delimiter
        self.names = [from_text_cell(name) for name in lines[0][1]]
        self.keys = [key_of(name) for name in self.names]
        # Tables that were joined end to end repeat their header.
        self.rows = [Row(*line) for line in lines if line[1] != lines[0][1]]

    @classmethod
    def from_lines(cls, path: Path, lines: list[str], known: Collection[str]) -> "Table | None":
        """The table under the line, and with the delimiter, that gives most `known` columns."""
        headers = [
            # The number of cells settles ",file", which pandas writes for one column and its index.
            (_known_count(cells := split_line(line, delimiter), known), -skip, len(cells), -rank)
            for skip, line in enumerate(lines[:HEADER_LINES])
            for rank, delimiter in enumerate(DELIMITERS)
        ]
        n_known, skip, _, rank = max(headers, default=(0, 0, 0, 0))
        if not n_known:
            return None
        delimiter = DELIMITERS[-rank]
        return cls(path, split_lines(path, lines, delimiter, -skip), delimiter)

    @classmethod
    def from_workbook(cls, path: Path, known: Collection[str]) -> "dict[str, Table]":
        """The table of each sheet that has `known` columns."""
        tables = {}
        for title, lines in read_sheets(path).items():
            counts = [_known_count(cells, known) for _, cells in lines[:HEADER_LINES]]
            if any(counts):
                tables[title] = cls(path, lines[counts.index(max(counts)) :])
        return tables

    def has(self, *keys: str) -> bool:
        """Whether all these columns are there."""
        return all(key in self.keys for key in keys)

    def column(self, *keys: str) -> int | None:
        """The first of these columns that is there."""
        for key in keys:
            found = [column for column, own in enumerate(self.keys) if own == key]
            if len(found) > 1 and any(row[found[0]] != row[c] for c in found for row in self.rows):
                raise BadFileError(self.path, f"has two columns called {self.names[found[0]]!r}")
            if found:
                return found[0]
        return None

    def numbers(self, *columns: int | None) -> Numbers:
        """A reader for the numbers in these columns."""
        cells = (row[column] for row in self.rows for column in columns)
        return Numbers(cells, "," if self._delimiter == ";" else ".")

    def label_column(self, named: str | None, own: Iterable[int], *, guess: bool) -> int | None:
        """The column that the user named, or the evident one among the user's `own` columns.

        With `guess`, the only own column that holds anything is evident, whatever its name.
        """
        own = [column for column in own if self.keys[column]]
        filled = [column for column in own if any(row[column] for row in self.rows)]
        if named is not None:
            column = self.names.index(named) if named in self.names else self.column(key_of(named))
            if column is None and self.rows:
                raise self._ask(f"has no column {named!r}", filled)
            return column
        if self.has("label") and (not guess or self.column("label") in filled):
            return self.column("label")
        for names in LABEL_NAMES:
            if len(evident := [column for column in filled if self.keys[column] in names]) == 1:
                return evident[0]
            if evident:
                raise self._ask("has several columns that may hold the labels", filled)
        has_empty_one = any(self.keys[column] in names for column in own for names in LABEL_NAMES)
        others = [column for column in filled if self.keys[column] not in _REMARKS]
        if not filled or (has_empty_one and not others):
            return None
        if guess and len(others) == 1 and not has_empty_one:
            return others[0]
        raise self._ask("has no column that evidently holds the labels", filled)

    def annotations(self, read: Callable[[Row], Annotation], file: int | None) -> list[Annotation]:
        """`read` of each row. A row that it cannot read keeps its place, with the fault."""
        annotations = []
        for row in self.rows:
            try:
                if any(row.cells[len(self.names) :]):
                    raise RowError("it has more cells than the header has names")
                annotations.append(read(row))
            except RowError as error:
                annotations.append(Annotation(file=row[file], line=row.line, fault=str(error)))
        return annotations

    def _ask(self, question: str, columns: Sequence[int]) -> LabelColumnError:
        return LabelColumnError(self.path, question, [self.names[column] for column in columns])


def _known_count(cells: list[str], known: Collection[str]) -> int:
    return len({key for cell in cells if len(cell) < 40 and (key := key_of(cell)) in known})
