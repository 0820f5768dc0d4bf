"""Reviewing a scan in a workspace: its tables, the verdicts, and a new model from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

import pandas as pd

from archesong.datasets import Example
from archesong.datasets.identity import audio_id
from archesong.datasets.moves import lost_files, shared_folder
from archesong.errors import ArchesongError, BadFileError
from archesong.files import FileState
from archesong.progress import Progress, silent, stage
from archesong.samples import SAMPLE_SURVEY
from archesong.survey import Scan
from archesong.survey.database import SCAN_FILE
from archesong.survey.ledger import copy_own_sites
from archesong.survey.moving import noted_audio
from archesong.survey.retraining import with_sites, with_verdicts
from archesong.survey.stretches import overlaps_any
from archesong.survey.verdicts import Verdict, VerdictStore
from archesong.workspace.datasets import open_dataset, store_dataset
from archesong.workspace.evaluations import dataset_of
from archesong.workspace.models import train_model
from archesong.workspace.scans import create_scan, open_scan, run_scan, start_scan
from archesong.workspace.shelf import MAX_NAME_LENGTH, Entry
from archesong.workspace.workspace import Workspace

VERDICTS_FILE = "verdicts.sqlite"

_REVIEWED = ", reviewed"


@dataclass(frozen=True, eq=False)
class Survey:
    """A scan's tables as they were at one moment. Pages share them, so never change them."""

    entry: Entry
    scan: Scan
    files: pd.DataFrame
    events: pd.DataFrame

    @cached_property
    def detected(self) -> pd.Series:
        """Which of `events` reach their threshold."""
        return self.scan.reaches(self.events)

    @cached_property
    def audio_ids(self) -> dict[str, str]:
        return noted_audio(self.files)

    @cached_property
    def detections(self) -> pd.DataFrame:
        return self.events[self.detected]


def open_survey(entry: Entry) -> Survey:
    """The tables of a scan. They are read again only after a change."""
    return _read(entry, FileState.of(entry.folder / SCAN_FILE))


def verdict_store(workspace: Workspace) -> VerdictStore:
    """One for all the scans of a workspace. Deleting a scan or a model leaves it alone."""
    return VerdictStore(workspace.folder / VERDICTS_FILE)


def verdicts_on(workspace: Workspace, survey: Survey) -> list[Verdict]:
    return verdict_store(workspace).about(survey.audio_ids)


def give_verdict(workspace: Workspace, survey: Survey, verdict: Verdict) -> Callable[[], None]:
    """Store it, and return how to take it back."""
    _require_as_scanned(survey, str(verdict.file))
    store = verdict_store(workspace)
    return partial(store.remove, store.add([verdict]))


def not_learnt(workspace: Workspace, survey: Survey, verdicts: list[Verdict]) -> list[Verdict]:
    """A model is nearly always right about its own examples, which says nothing of the rest."""
    if (origin := _origin(workspace, survey.entry)) is None:
        return verdicts
    examples = open_dataset(origin[1]).labelled.examples
    files, learnt = {example.file.as_posix() for example in examples}, overlaps_any(examples)
    return [
        v
        for v in verdicts
        if v.file not in files or not learnt(Example(Path(v.file), None, v.start, v.end))
    ]


def scan_sample_survey(workspace: Workspace, progress: Progress = silent) -> Entry:
    name, loading = "Sample survey (synthetic)", stage(progress, 0, 0.3)
    entry = create_scan(workspace, workspace.sample_model, [SAMPLE_SURVEY], name, progress=loading)
    return run_scan(workspace, entry, stage(progress, 0.3, 1))


def retrain_model(workspace: Workspace, scan_entry: Entry, progress: Progress = silent) -> Entry:
    """A new dataset and a new model: those behind a scan, with the verdicts on its recordings."""
    if (origin := _origin(workspace, scan_entry)) is None:
        raise ArchesongError(
            f"Retraining needs “{scan_entry.facts['model']}” and the examples that it learnt from, "
            "and they are not both in this workspace. On Results, export the confirmed detections "
            "as audio clips: they import as a dataset."
        )
    model, source = origin
    survey, old = open_survey(scan_entry), open_dataset(source)
    sites = dict(zip(survey.files["file"], survey.files["site"], strict=True))
    dataset = with_verdicts(old, verdicts_on(workspace, survey))
    if dataset.examples == old.examples:
        raise ArchesongError("There is nothing new to learn. Confirm or reject some sounds first.")
    learnt = {example.file.as_posix() for example in {*dataset.examples} - {*old.examples}}
    for file in learnt:
        _require_as_scanned(survey, file)
    _require_at_hand(dict.fromkeys(learnt, ""))
    _require_at_hand({example.file.as_posix(): "" for example in old.labelled.examples})
    reviewed = store_dataset(workspace, with_sites(dataset, sites), _reviewed(source.name))
    try:
        name = _reviewed(model.name)
        return train_model(workspace, reviewed, name, like=model, progress=progress)
    except BaseException:
        workspace.datasets.delete(reviewed)
        raise


def scan_again(
    workspace: Workspace, scan_entry: Entry, model: Entry, progress: Progress = silent
) -> Entry:
    """Start a new scan of the same recordings by another model, with the same sites and zones."""
    old = open_scan(scan_entry)
    _require_at_hand(noted_audio(old.files()))
    name = _reviewed(scan_entry.name)
    entry = create_scan(workspace, model, old.inputs, name, progress=progress)
    new = open_scan(entry)
    new.set_zone(old.zone, old.recorder_zone)
    new.set_site_rule(old.site_rule)
    copy_own_sites(scan_entry.folder, entry.folder)
    start_scan(workspace, entry)
    return entry


def _require_at_hand(files: Mapping[str, str]) -> None:
    """Without their audio, a model would seem to have learnt from sounds that it never heard."""
    if files and len(lost_files(files)) == len(files):
        raise BadFileError(
            shared_folder(list(files)) or min(files),
            "no longer holds the recordings. Plug in their disk, or say where they are now",
        )


def _require_as_scanned(survey: Survey, file: str) -> None:
    """Every memory card gets the same path, and recorders give the same names at every site."""
    if (noted := survey.audio_ids.get(file)) and audio_id(Path(file)) not in ("", noted):
        raise BadFileError(
            file,
            "is not the recording that was scanned. Plug in its disk, or say where it is now. "
            "If you have edited it, press “Look for new files” on Scan a folder",
        )


def _origin(workspace: Workspace, scan_entry: Entry) -> tuple[Entry, Entry] | None:
    """The model that made a scan and the dataset that it learnt from, if both are still there."""
    models = {entry.key: entry for entry in workspace.models.entries()}
    model = models.get(scan_entry.facts["model_key"])
    if model is None or (dataset := dataset_of(workspace, model)) is None:
        return None
    return model, dataset


def _reviewed(name: str) -> str:
    return name.partition(_REVIEWED)[0][: MAX_NAME_LENGTH - len(_REVIEWED)] + _REVIEWED


@lru_cache(maxsize=4)
def _read(entry: Entry, state: FileState) -> Survey:
    scan = open_scan(entry)
    return Survey(entry, scan, scan.files(), scan.events())
