"""Recordings that a workspace reads where they lie, and that are no longer there."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from archesong.datasets import Dataset
from archesong.datasets.identity import audio_id
from archesong.datasets.moves import find_move
from archesong.errors import ArchesongError, BadFileError
from archesong.evaluation import Evaluation
from archesong.evaluation.storing import save_evaluation
from archesong.sound.decoding import find_recordings
from archesong.survey.moving import follow_recordings
from archesong.workspace.datasets import change_dataset, lost_examples, stored_audio_ids
from archesong.workspace.evaluations import EVALUATION_FILE, open_evaluation
from archesong.workspace.scans import open_scan
from archesong.workspace.shelf import Entry
from archesong.workspace.workspace import Workspace


def find_again(workspace: Workspace, entry: Entry, folder: Path) -> int:
    """Look in `folder` for the missing recordings of `entry`, and return how many are found.

    Every other scan and dataset then looks there too, so that the user is asked once.
    """
    present = find_recordings(folder)
    if not (found := _follow(workspace, entry, present)):
        raise ArchesongError(
            f"None of the missing recordings is in “{folder}”. "
            "They must have the names and the content that they had."
        )
    for other in (*workspace.scans.entries(), *workspace.datasets.entries()):
        # One that is damaged or running says so itself, when it is opened.
        with suppress(BadFileError):
            if not other.read_only and other.folder != entry.folder:
                _follow(workspace, other, present)
    return found


def _follow(workspace: Workspace, entry: Entry, present: Sequence[Path]) -> int:
    if entry.kind == "scans":
        return follow_recordings(open_scan(entry), present)
    ids = stored_audio_ids(entry)
    lost = {file: ids.get(file, "") for file in lost_examples(entry)}
    if (move := find_move(lost, present)) is None:
        return 0
    moved = {
        Path(file): new
        for file, audio in lost.items()
        if (new := move.of(Path(file))).is_file() and (not audio or audio_id(new) == audio)
    }
    change_dataset(workspace, entry, lambda dataset: _with_files(dataset, moved))
    for made in (*workspace.models.entries(), *workspace.evaluations.entries()):
        if made.facts.get("dataset_key") == entry.key:
            with suppress(BadFileError), workspace.shelf(made.kind).changing(made):
                if evaluation := open_evaluation(workspace, made):
                    file = made.folder / EVALUATION_FILE
                    save_evaluation(_evaluation_with(evaluation, moved), file, workspace.folder)
    return len(moved)


def _with_files(dataset: Dataset, moved: dict[Path, Path]) -> Dataset:
    examples = (
        replace(e, file=moved.get(e.file, e.file), group=e.group if e.has_own_group else "")
        for e in dataset.examples
    )
    return replace(dataset, examples=tuple(examples))


def _evaluation_with(evaluation: Evaluation, moved: dict[Path, Path]) -> Evaluation:
    plan = replace(evaluation.plan, dataset=_with_files(evaluation.plan.dataset, moved))
    return replace(evaluation, plan=plan)
