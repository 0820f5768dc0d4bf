"""From what a user names to examples."""

import csv
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from archesong.datasets.dataset import Dataset, Skipped
from archesong.datasets.examples import Example
from archesong.errors import BadFileError
from archesong.sound.decoding import audio_info, find_recordings


def load_dataset(path: str | PathLike[str]) -> Dataset:
    """The examples of a folder of class folders, or of a table."""
    path = Path(path).absolute()
    splits: dict[str, tuple[str, ...]] = {}
    if path.is_dir():
        examples = [
            Example(file, file.relative_to(path).parts[0] if file.parent != path else None)
            for file in find_recordings(path)
        ]
    else:
        examples, splits = _table(path)
    bad = {}
    for file in dict.fromkeys(example.file for example in examples):
        try:
            audio_info(file)
        except BadFileError as error:
            bad[file] = Skipped(str(file), error.cause)
    dataset = Dataset(tuple(examples), tuple(bad.values()), path.stem, splits)
    return dataset.subset(i for i, example in enumerate(examples) if example.file not in bad)


def load_inputs(paths: Iterable[str | PathLike[str]]) -> list[Example]:
    """The examples to classify, in input order."""
    examples = []
    for path in map(Path, paths):
        if path.is_dir():
            examples += map(Example, find_recordings(path))
        else:
            examples += _table(path)[0] if path.suffix == ".csv" else [Example(path)]
    return examples


def _table(path: Path) -> tuple[list[Example], dict[str, tuple[str, ...]]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    examples = [
        Example(
            path.parent / row["file"],
            row.get("label"),
            float(row["start"]) if row.get("start") else None,
            float(row["end"]) if row.get("end") else None,
            group=row.get("group", ""),
        )
        for row in rows
    ]
    names = [name for name in rows[0] if name.startswith("split")]
    return examples, {name: tuple(row[name] for row in rows) for name in names}
