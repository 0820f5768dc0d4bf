"""Datasets in a workspace: a list of examples, and the audio if it was uploaded."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from archesong.datasets import Dataset, Example, Skipped, load_dataset, table_text
from archesong.datasets.identity import audio_id
from archesong.datasets.moves import lost_files, require_same_disk
from archesong.datasets.stored_paths import StoredPaths
from archesong.errors import ArchesongError, BadFileError
from archesong.workspace.records import read_record, write_record
from archesong.workspace.shelf import ENTRY_TO_WORKSPACE, Entry
from archesong.workspace.uploads import shown_name
from archesong.workspace.workspace import Workspace

DATASET_FILE = "dataset.json"


def open_dataset(entry: Entry) -> Dataset:
    """The dataset as it is now. It is read again only after a change."""
    file = entry.folder / DATASET_FILE
    if entry.read_only and not file.is_file():
        return replace(_load_once(entry.folder), name=entry.name)
    try:
        state = file.stat()
    except OSError as error:
        raise BadFileError(entry.name, "has lost its list of examples") from error
    return _read(file, entry.name, (state.st_ino, state.st_mtime_ns, state.st_size))


def dataset_to_learn(entry: Entry) -> Dataset:
    """As `open_dataset`, unless its labels would fall on other audio than they were given to."""
    if not entry.read_only:
        advice = "If you have edited them all, download the labels and import them again"
        require_same_disk(stored_audio_ids(entry), advice)
    return open_dataset(entry)


def lost_examples(entry: Entry) -> list[str]:
    """The recordings of a dataset that are gone. Its marks outlast an edit of their tags."""
    return lost_files({example.file.as_posix(): "" for example in open_dataset(entry).examples})


def stored_audio_ids(entry: Entry) -> dict[str, str]:
    """The `audio_id` of each labelled recording outside the workspace, by its path."""
    return read_record(entry.folder / DATASET_FILE, "dataset").get("audio", {})


def store_dataset(workspace: Workspace, dataset: Dataset, name: str) -> Entry:
    """Keep a list of examples. Their recordings stay where they are."""
    with workspace.datasets.draft() as draft:
        return keep_draft(workspace, draft, dataset, name)


def change_dataset(
    workspace: Workspace, entry: Entry, change: Callable[[Dataset], Dataset]
) -> None:
    """Apply `change` to the latest state, so that no other tab's change is lost."""
    with workspace.datasets.changing(entry) as current:
        _write(current.folder, change(open_dataset(current)), stored_audio_ids(current))


def replace_examples(workspace: Workspace, entry: Entry, edits: Mapping[Example, Example]) -> None:
    """Swap examples for their edited versions. If another tab got there first, change nothing."""

    def edited(dataset: Dataset) -> Dataset:
        if not set(edits) <= set(dataset.examples):
            raise ArchesongError("Another tab has changed these examples. Look, and edit again.")
        return replace(dataset, examples=tuple(edits.get(old, old) for old in dataset.examples))

    change_dataset(workspace, entry, edited)


def labels_csv(workspace: Workspace, entry: Entry) -> str:
    """The examples as a table that imports again beside the recordings as they were uploaded.

    A visitor's names no folder of the server.
    """
    dataset = open_dataset(entry)

    def as_uploaded(example: Example) -> Example:
        if not (workspace.is_visitor or example.file.is_relative_to(entry.folder)):
            return example
        group = example.group if example.has_own_group else ""
        return replace(example, file=entry.folder / shown_name(example.file), group=group)

    examples = tuple(map(as_uploaded, dataset.examples))
    return table_text(replace(dataset, examples=examples), entry.folder)


def keep_draft(workspace: Workspace, draft: Path, dataset: Dataset, target: str | Entry) -> Entry:
    """Store a dataset whose uploads lie in `draft`: under a new name, or as more of an old one."""
    _write(draft, dataset, {})
    workspace.require_room()
    if isinstance(target, str):
        return workspace.datasets.add(draft, target, {})

    def extended(old: Dataset) -> Dataset:
        for audio in draft.glob("upload-*"):
            audio.rename(target.folder / audio.name)
        new = _parse(draft / DATASET_FILE, target.folder)
        known = {e.place for e in old.examples}
        added = tuple(e for e in new.examples if e.place not in known)
        skipped = tuple(dict.fromkeys(old.skipped + new.skipped))
        return replace(old.extended(added), skipped=skipped)

    change_dataset(workspace, target, extended)
    return target


_load_once = lru_cache(maxsize=4)(load_dataset)
# Each box that is drawn rewrites the list, but only its own row is new.
_example = lru_cache(maxsize=2**16, typed=True)(Example)


@lru_cache(maxsize=32)
def _read(file: Path, name: str, state: object) -> Dataset:
    return replace(_parse(file, file.parent), name=name)


def _parse(file: Path, folder: Path) -> Dataset:
    record, paths = read_record(file, "dataset"), _paths(folder)
    try:
        examples = tuple(
            _example(
                paths.path(row["file"]),
                row.get("label"),
                row.get("start"),
                row.get("end"),
                (row["band"][0], row["band"][1]) if "band" in row else None,
                row.get("group", ""),
            )
            for row in record["examples"]
        )
        skipped = tuple(Skipped(row["file"], row["cause"]) for row in record["skipped"])
        splits = {name: tuple(sides) for name, sides in record["splits"].items()}
        return Dataset(examples, skipped, splits=splits)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise BadFileError(file, "is damaged") from error


def _write(folder: Path, dataset: Dataset, known_ids: Mapping[str, str]) -> None:
    paths = _paths(folder)
    names = {file: paths.name(file) for file in {example.file for example in dataset.examples}}
    # Should their folder move, these tell the labelled recordings from others of the same names.
    outside = (e.file for e in dataset.examples if e.label and names[e.file] == e.file.as_posix())
    fields = {
        "examples": [_row(example, names[example.file]) for example in dataset.examples],
        "audio": {names[f]: known_ids.get(names[f]) or audio_id(f) for f in dict.fromkeys(outside)},
        "skipped": [{"file": item.file, "cause": item.cause} for item in dataset.skipped],
        "splits": dataset.splits,
    }
    write_record(folder / DATASET_FILE, "dataset", fields)


def _paths(folder: Path) -> StoredPaths:
    return StoredPaths(folder, folder / ENTRY_TO_WORKSPACE)


def _row(example: Example, name: str) -> dict[str, Any]:
    row = {
        "file": name,
        "label": example.label,
        "start": example.start,
        "end": example.end,
        "band": example.band,
        "group": example.group if example.has_own_group else None,
    }
    return {field: value for field, value in row.items() if value is not None}
