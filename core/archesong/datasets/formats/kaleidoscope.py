"""Tables with Kaleidoscope's columns: FOLDER, IN FILE, OFFSET, DURATION and MANUAL ID."""

from archesong.datasets.formats.annotation import Annotation, RowError, check_times
from archesong.datasets.formats.table import Row, Table

KEYS = {"indir", "folder", "in file", "offset", "duration", "manual id"}


def recognises(table: Table) -> bool:
    """Whether the table has Kaleidoscope's columns."""
    return table.has("in file", "offset", "duration")


def own_columns(table: Table) -> list[int]:
    """The columns that may hold labels: the user's own verdict and the program's."""
    return [c for c, key in enumerate(table.keys) if key not in KEYS - {"manual id"}]


def read(table: Table, label: int | None) -> list[Annotation]:
    """One annotation a row."""
    folder, file, offset, duration = map(table.column, ("folder", "in file", "offset", "duration"))
    root, numbers = table.column("indir"), table.numbers(offset, duration)

    def annotation(row: Row) -> Annotation:
        if not row[file]:
            raise RowError("it names no file")
        start = numbers.require(row[offset], "OFFSET")
        end = start + numbers.require(row[duration], "DURATION")
        check_times(start, end)
        path = "/".join(row[part].rstrip("\\/") for part in (root, folder, file) if row[part])
        name = "" if row[label].casefold() == "noid" else row[label]
        return Annotation(start, end, name, file=path, line=row.line)

    return table.annotations(annotation, file)
