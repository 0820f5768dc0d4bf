"""Tables and annotation files, one module a format. The content decides, not the name."""

from pathlib import Path
from types import ModuleType

from archesong.datasets.formats import audacity, birdnet, kaleidoscope, raven, spreadsheet, textgrid
from archesong.datasets.formats.annotation import (
    MAX_MEGABYTES,
    Annotation,
    LabelColumnError,
    NotLabelsError,
)
from archesong.datasets.formats.cells import read_lines
from archesong.datasets.formats.table import LABEL_NAMES, Table
from archesong.errors import BadFileError
from archesong.files import FileState

LABEL_SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".xlsx", ".textgrid"})

# Each has KEYS, recognises, own_columns and read. The most general comes last.
_TABLE_FORMATS = raven, kaleidoscope, spreadsheet
_KEYS = set().union(*(module.KEYS for module in _TABLE_FORMATS), *LABEL_NAMES)


def read_annotations(
    path: Path, label_column: str | None = None, *, need_labels: bool = True
) -> list[Annotation]:
    """The rows of a table or an annotation file. Neither recordings nor other files are opened.

    Raises `LabelColumnError` if `label_column` is needed or wrong. Without `need_labels`, a table
    whose labels are not evident is read without them.
    """
    if FileState.of(path).size > MAX_MEGABYTES * 10**6:
        raise BadFileError(path, f"is larger than {MAX_MEGABYTES} MB, the limit for a table")
    suffix = path.suffix.lower()
    if suffix == ".textgrid":
        return textgrid.read(path, label_column)
    if suffix == ".xlsx":
        table = _only_sheet(path)
    else:
        lines = read_lines(path)
        table = Table.from_lines(path, lines, _KEYS)
        if table is None or _format_of(table) is None:
            if delimiter := audacity.delimiter_of(lines):
                return birdnet.without_nocall(audacity.read(path, lines, delimiter))
            if not any(map(str.strip, lines)):
                return []
    if table is None or (module := _format_of(table)) is None:
        raise NotLabelsError(
            path, "has no column called file, and is not a Raven, Audacity or BirdNET table"
        )
    try:
        label = table.label_column(label_column, module.own_columns(table), guess=module is raven)
    except LabelColumnError:
        if need_labels:
            raise
        label = None
    annotations = module.read(table, label)
    from_birdnet = table.has("confidence") and not table.has("label")
    return birdnet.without_nocall(annotations) if from_birdnet else annotations


def _format_of(table: Table) -> ModuleType | None:
    return next((module for module in _TABLE_FORMATS if module.recognises(table)), None)


def _only_sheet(path: Path) -> Table | None:
    sheets = {name: t for name, t in Table.from_workbook(path, _KEYS).items() if _format_of(t)}
    if len(sheets) > 1:
        names = ", ".join(map(repr, sheets))
        raise BadFileError(path, f"has tables in several sheets ({names}): keep one, or join them")
    return next(iter(sheets.values()), None)
