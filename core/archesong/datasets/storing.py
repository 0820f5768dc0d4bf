"""A dataset as a plain table."""

from pathlib import Path

from archesong.datasets.dataset import Dataset
from archesong.datasets.formats import spreadsheet
from archesong.datasets.formats.annotation import Annotation
from archesong.datasets.loading import short_name
from archesong.errors import SettingError
from archesong.files import atomic_write


def table_text(dataset: Dataset, folder: Path) -> str:
    """The CSV of a dataset, for a table that will lie in `folder`.

    Recordings under that folder are named from it, so that the two can move together.
    """
    if not all(name.casefold().startswith("split") for name in dataset.splits):
        raise SettingError("to be written in a table, a split's name must begin with 'split'")
    rows = []
    for index, example in enumerate(dataset.examples):
        file = short_name(example.file.absolute(), folder.absolute())
        rows.append(
            Annotation(
                example.start,
                example.end,
                example.label or "",
                example.band,
                # Reading strips a cell of its outer spaces.
                f"./{file}" if file[0].isspace() else file,
                example.group if example.has_own_group else "",
                {name: sides[index] for name, sides in dataset.splits.items()},
            )
        )
    return spreadsheet.text(rows, list(dataset.splits))


def write_table(dataset: Dataset, path: Path) -> None:
    """Save the examples and the splits, as a table that `load_dataset` reads too."""
    with atomic_write(path) as file:
        file.write(table_text(dataset, path.parent).encode("utf-8-sig"))
