"""Scanning recordings of any length into a folder, from where the last run stopped."""

import re
import time
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from archesong.datasets.moves import require_same_disk
from archesong.errors import ArchesongError, BadFileError, SettingError
from archesong.files import write_errors_reported
from archesong.model import Model, load_model
from archesong.progress import Progress, silent, stage
from archesong.sound.clock import time_zone
from archesong.survey import ledger
from archesong.survey.blocks import Block, blocks_between, usual_block_seconds
from archesong.survey.database import SCAN_FILE, locked, transaction, write_facts, write_inputs
from archesong.survey.durations import spoken
from archesong.survey.exports import TABLE_FILES, write_tables
from archesong.survey.headers import Inputs, absolute_paths, list_recordings, state_of
from archesong.survey.identity import open_or_create, target_classes
from archesong.survey.listening import Listener, Outcome
from archesong.survey.moving import noted_audio
from archesong.survey.sites import SiteRule, checked_rule
from archesong.survey.stored import Scan, Thresholds, checked_thresholds
from archesong.survey.workers import workers_for

BLOCK_SECONDS = 1.0, 1200.0
"""The shortest and the longest block that may be asked for."""

_SAVING_SECONDS = 1.0  # the most finished work that a kill loses
_LISTED = 0.02  # of the progress bar


def scan(
    model: Model | str | PathLike[str],
    inputs: Inputs,
    folder: str | PathLike[str],
    *,
    threshold: Thresholds | None = None,
    zone: str | None = None,
    recorder_zone: str | None = None,
    sites: SiteRule | None = None,
    scheduler: str | None = None,
    block_seconds: float | None = None,
    progress: Progress = silent,
) -> Scan:
    """Find the model's classes in recordings, and store them in `folder`.

    Called again, it does only what is left, also if the recordings have moved. One that cannot be
    read is listed with its cause and costs no other. A setting that is left out stays as it is.

    Parameters
    ----------
    inputs : recordings, folders, or tables that name recordings
    threshold : the lowest confidence of a detection, for all classes or for each class named
    zone : the time zone of the results, and of recorders that do not state theirs
    recorder_zone : the latter, where it differs
    sites : "auto", "recorder" or a folder level
    scheduler : the address of a Dask cluster whose workers see the same files
    block_seconds : how much a thread takes at a time. It changes the memory used, not the result.
    """
    model = model if isinstance(model, Model) else load_model(model)
    folder, paths = Path(folder), absolute_paths(inputs)
    _check_settings(model, threshold, (zone, recorder_zone), block_seconds)
    rule = None if sites is None else checked_rule(sites)
    faults = recordings_in(paths, apart_from=folder)
    _require_no_foreign_tables(folder)
    with locked(folder):
        open_or_create(folder, model)
        stored = Scan(folder)
        noted = noted_audio(stored.files())
        named = {file: audio for file, audio in noted.items() if Path(file) in faults}
        require_same_disk(named, "To scan these, start a new scan")
        given = {"zone": zone, "recorder_zone": recorder_zone, "sites": rule}
        with transaction(folder) as database:
            write_facts(database, {name: each for name, each in given.items() if each is not None})
            write_inputs(database, folder, paths)
        if threshold is not None:
            stored.set_thresholds(threshold)
        # An earlier run's tables must not pass for the result of this one, should it stop.
        for name in TABLE_FILES:
            with write_errors_reported(folder / name):
                (folder / name).unlink(missing_ok=True)
        ledger.enter_files(folder, paths, faults, stage(progress, 0, _LISTED))
        if left := ledger.unscanned(folder):
            scanning = stage(progress, _LISTED, 1)
            _scan_stretches(stored, Listener(model), left, scheduler, block_seconds, scanning)
        write_tables(stored)
    return stored


def recordings_in(paths: Sequence[Path], apart_from: Path | None = None) -> Mapping[Path, str]:
    """As `list_recordings`, but an error if there is none. Exported clips are not scanned again."""
    own = re.escape(absolute_paths(apart_from)[0].as_posix()) if apart_from else None
    clips = own and re.compile(rf"{own}/clips( \d+)?/[^/]+/[^/]+s( \d+)?\.wav")
    faults = {
        file: fault
        for file, fault in list_recordings(paths).items()
        if not (clips and clips.fullmatch(file.as_posix()))
    }
    if not any(state_of(file) for file, fault in faults.items() if not fault):
        file, fault = next(iter(faults.items()), (None, ""))
        if file is None:
            raise ArchesongError("There are no recordings to scan.")
        raise BadFileError(file, fault or "no such file or folder")
    return faults


def _check_settings(
    model: Model,
    threshold: Thresholds | None,
    zones: Sequence[str | None],
    block_seconds: float | None,
) -> None:
    if not target_classes(model):
        raise SettingError("this model knows only background, so there is nothing to scan for")
    if threshold is not None:
        checked_thresholds(threshold, target_classes(model))
    for name in filter(None, zones):
        time_zone(name)
    shortest, longest = BLOCK_SECONDS
    if block_seconds is not None and not shortest <= block_seconds <= longest:
        raise SettingError(f"a block lasts {shortest:g} to {longest:g} s, not {block_seconds:g}")


def _require_no_foreign_tables(folder: Path) -> None:
    """A scan replaces its tables, so files of these names must be an earlier run's."""
    for name in TABLE_FILES:
        if (folder / name).exists() and not (folder / SCAN_FILE).exists():
            raise BadFileError(folder / name, "would be overwritten: scan into another folder")


def _scan_stretches(
    stored: Scan,
    listener: Listener,
    stretches: Sequence[ledger.Stretch],
    scheduler: str | None,
    block_seconds: float | None,
    progress: Progress,
) -> None:
    left = sum(each.end - each.start for each in stretches)
    files = stored.files()
    keeper = _Keeper(stored.folder, listener, files["duration"].sum(), left, progress)
    keeper.take([])
    with workers_for(listener, scheduler) as workers:
        # A little audio is cut finer, so that every worker has a share.
        share = max(left / (2 * workers.count), 4 * listener.context)
        blocks: list[Block] = []
        for file, rate, start, end in stretches:
            usual = min(usual_block_seconds(rate, listener.context), share)
            blocks += blocks_between(file, start, end, block_seconds or usual)
        try:
            workers.run(blocks, keeper.take)
        finally:
            keeper.save()


class _Keeper:
    """Stores outcomes every so often, and reports how far the scan is."""

    def __init__(
        self, folder: Path, listener: Listener, total: float, left: float, progress: Progress
    ) -> None:
        self._folder, self._listener, self._progress = folder, listener, progress
        self._total, self._left, self._done = total, left, 0.0
        self._began = self._saved = time.monotonic()
        self._unsaved: list[Outcome] = []

    def take(self, outcomes: list[Outcome]) -> None:
        self._unsaved += outcomes
        self._done += sum(each.block.end - each.block.start for each in outcomes)
        now, left = time.monotonic(), max(self._left - self._done, 0)
        if now - self._saved >= _SAVING_SECONDS:
            self.save()
        message = f"{spoken(self._total - left)} of {spoken(self._total)} scanned"
        if self._done and now - self._began > 5:
            message += f", about {spoken((now - self._began) * left / self._done)} to go"
        self._progress(1 - left / self._total, message)

    def save(self) -> None:
        outcomes, self._unsaved, self._saved = self._unsaved, [], time.monotonic()
        ledger.record(self._folder, self._listener, outcomes)
