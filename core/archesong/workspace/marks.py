"""Calls that are marked in long recordings. Each is an example of a dataset, stored at once."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from archesong.datasets import Dataset, Example, NoExamplesError, load_dataset
from archesong.datasets.formats import raven
from archesong.errors import ArchesongError
from archesong.labels import is_background
from archesong.progress import Progress, silent
from archesong.samples import SAMPLE_SOUNDSCAPE, SAMPLE_SURVEY
from archesong.sound.decoding import audio_info, find_recordings
from archesong.survey.negatives import varied_background
from archesong.survey.retraining import background_label, with_sites
from archesong.survey.sites import sites_by_rule
from archesong.survey.stretches import overlaps_any
from archesong.workspace.datasets import change_dataset, open_dataset, store_dataset
from archesong.workspace.shelf import MAX_NAME_LENGTH, Entry
from archesong.workspace.workspace import SAMPLE_DATASET, Workspace

_PRACTICE_NAME = "Practice marks (synthetic)"
_PRACTICE_CLASS = "creaking frog"


class Edit(NamedTuple):
    """A change to the marks of a dataset."""

    removed: Sequence[Example] = ()
    added: Sequence[Example] = ()

    @property
    def inverse(self) -> "Edit":
        return Edit(self.added, self.removed)


def open_for_marking(entry: Entry) -> Dataset:
    """The dataset. The sample's clips leave nothing to mark, so longer recordings stand in."""
    return _practice() if entry == SAMPLE_DATASET else open_dataset(entry)


def writable(workspace: Workspace, entry: Entry) -> Entry:
    """The entry itself, or a copy of a read-only one."""
    if not entry.read_only:
        return entry
    name = _PRACTICE_NAME if entry == SAMPLE_DATASET else f"Copy of {entry.name}"
    return store_dataset(workspace, open_for_marking(entry), name[:MAX_NAME_LENGTH])


def open_recordings(workspace: Workspace, typed: str) -> Entry:
    """A new dataset of the recordings at a path, unlabelled: its folders are sites, not classes."""
    path = workspace.local_path(typed)
    name = (path.name if path.is_dir() else path.stem)[:MAX_NAME_LENGTH].strip()
    return store_dataset(workspace, unlabelled(path), name or "My recordings")


def unlabelled(path: Path) -> Dataset:
    if not (files := find_recordings(path) if path.is_dir() else [path]):
        raise NoExamplesError(path, ())
    names = [file.as_posix() for file in files]
    sites = dict(zip(names, sites_by_rule(names, [""] * len(names), "auto"), strict=True))
    return with_sites(Dataset(tuple(map(Example, files))), sites)


def groups_of_recordings(dataset: Dataset) -> dict[Path, str]:
    return {example.file: example.group for example in dataset.examples}


def recordings_of(dataset: Dataset) -> list[Example]:
    """Each recording of a dataset once, whole and unlabelled, with its group."""
    return [Example(file, group=group) for file, group in groups_of_recordings(dataset).items()]


def marks_of(dataset: Dataset, file: Path) -> list[Example]:
    """The examples of one recording that have a start and an end, in order of time."""
    marks = (e for e in dataset.examples if e.end is not None and e.file == file)
    return sorted(marks, key=Example.span)


def edit_marks(workspace: Workspace, entry: Entry, edit: Edit) -> Edit:
    """Store a change, and return all that it changed, whose inverse undoes it.

    A call takes the place of any background that it overlaps: that was no background after all.
    """
    done: list[Edit] = []

    def edited(dataset: Dataset) -> Dataset:
        # A season's dataset lists thousands of recordings that the edit does not touch.
        files = {mark.file for mark in (*edit.removed, *edit.added)}
        near = {i: example for i, example in enumerate(dataset.examples) if example.file in files}
        present = {example.place for example in near.values()}
        going = {mark.place for mark in edit.removed}
        if not going <= present:
            raise ArchesongError("That mark has been changed since, perhaps in another tab.")
        added = [mark for mark in edit.added if mark.place not in present - going]
        is_a_call = overlaps_any(mark for mark in added if not is_background(mark.label or ""))

        def goes(e: Example) -> bool:
            return e.place in going or (e.marked and is_background(e.label or "") and is_a_call(e))

        gone = {i: example for i, example in near.items() if goes(example)}
        done.append(Edit(list(gone.values()), added))
        # A recording stays in the dataset when its last mark goes.
        left = {e.file for i, e in near.items() if i not in gone} | {mark.file for mark in added}
        bare = [e for e in recordings_of(dataset.subset(gone)) if e.file not in left]
        if gone:
            dataset = dataset.subset(i for i in range(len(dataset.examples)) if i not in gone)
        return dataset.extended([*bare, *added])

    change_dataset(workspace, entry, edited)
    return done[0]


def declare_fully_marked(
    workspace: Workspace, entry: Entry, stretch: Example, progress: Progress = silent
) -> Edit:
    """Take the word that every call in `stretch` is marked, and add background from the rest."""
    dataset = open_dataset(entry)
    marks, label = marks_of(dataset, stretch.file), background_label(dataset)
    if not (found := varied_background([stretch], marks, label=label, progress=progress)):
        raise ArchesongError("There is no sound here outside the boxes.")
    return edit_marks(workspace, entry, Edit(added=found))


def raven_table(marks: Iterable[Example], file: Path) -> str:
    """The selection table of the marks of one recording."""
    return raven.text(marks, full_band=(0.0, audio_info(file).rate / 2), file=file.name)


@cache
def _practice() -> Dataset:
    truth = load_dataset(SAMPLE_SOUNDSCAPE.parent).examples
    marks = [example for example in truth if example.label == _PRACTICE_CLASS]
    recordings = unlabelled(SAMPLE_SURVEY).examples
    return replace(Dataset((*marks, *recordings)), name=_PRACTICE_NAME)
