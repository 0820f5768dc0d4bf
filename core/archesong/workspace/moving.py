"""Pointing a workspace at recordings that it reads where they lie, after their folder has moved."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from archesong.datasets import Dataset
from archesong.datasets.moves import Move, find_move
from archesong.errors import ArchesongError, BadFileError
from archesong.evaluation.storing import save_evaluation
from archesong.sound.decoding import find_recordings
from archesong.survey.moving import follow_move, lost_recordings
from archesong.workspace.datasets import (
    change_dataset,
    lost_examples,
    open_dataset,
    stored_audio_ids,
)
from archesong.workspace.evaluations import EVALUATION_FILE, open_evaluation
from archesong.workspace.scans import open_scan
from archesong.workspace.shelf import Entry
from archesong.workspace.workspace import Workspace


def find_again(workspace: Workspace, entry: Entry, folder: Path) -> None:
    """Look in `folder` for the lost recordings of a scan or a dataset.

    All others whose recordings went the same way follow, so that the user is asked once.
    """
    lost = _lost(entry)
    # Those that it reads already are another site's, however alike their names.
    own = set(map(Path, _recordings(entry) - set(lost)))
    if (move := find_move(lost, [f for f in find_recordings(folder) if f not in own])) is None:
        raise ArchesongError(
            f"None of the missing recordings is in “{folder}”. "
            "They must have the names and the content that they had."
        )
    _follow(workspace, entry, move)
    for other in (*workspace.scans.entries(), *workspace.datasets.entries()):
        # One that is damaged or running says so itself, when it is opened.
        with suppress(BadFileError):
            if not other.read_only and move.explains(_lost(other)):
                _follow(workspace, other, move)


def _recordings(entry: Entry) -> set[str]:
    if entry.kind == "scans":
        return set(open_scan(entry).files()["file"])
    return {example.file.as_posix() for example in open_dataset(entry).examples}


def _lost(entry: Entry) -> dict[str, str]:
    """The lost recordings, each with its `audio_id` if that is known."""
    if entry.kind == "scans":
        files = open_scan(entry).files()
        return files.set_index("file")["audio"][lost_recordings(files)].to_dict()
    ids = stored_audio_ids(entry)
    return {file: ids.get(file, "") for file in lost_examples(entry)}


def _follow(workspace: Workspace, entry: Entry, move: Move) -> None:
    if entry.kind == "scans":
        follow_move(open_scan(entry), move)
        return
    moved = {Path(file): new for file, new in move.places(_lost(entry)).items() if new.is_file()}
    change_dataset(workspace, entry, lambda dataset: _with_files(dataset, moved))
    for made in (*workspace.models.entries(), *workspace.evaluations.entries()):
        if made.facts.get("dataset_key") == entry.key:
            with suppress(BadFileError), workspace.shelf(made.kind).changing(made):
                _follow_in_evaluation(workspace, made, moved)


def _follow_in_evaluation(workspace: Workspace, entry: Entry, moved: dict[Path, Path]) -> None:
    if evaluation := open_evaluation(workspace, entry):
        plan = replace(evaluation.plan, dataset=_with_files(evaluation.plan.dataset, moved))
        file = entry.folder / EVALUATION_FILE
        save_evaluation(replace(evaluation, plan=plan), file, workspace.folder)


def _with_files(dataset: Dataset, moved: dict[Path, Path]) -> Dataset:
    examples = (
        replace(e, file=moved.get(e.file, e.file), group=e.group if e.has_own_group else "")
        for e in dataset.examples
    )
    return replace(dataset, examples=tuple(examples))
