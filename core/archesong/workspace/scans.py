"""Scans in a workspace. Each keeps a copy of its model, so it can carry on without the original."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from archesong.errors import ArchesongError
from archesong.progress import Progress, silent
from archesong.sound.decoding import is_recording
from archesong.survey import Scan, scan
from archesong.survey.database import transaction, write_inputs
from archesong.survey.identity import open_or_create
from archesong.workspace.jobs import Job
from archesong.workspace.models import MODEL_FILE, open_model, read_model
from archesong.workspace.shelf import ENTRY_TO_WORKSPACE, Entry, checked_name
from archesong.workspace.uploads import Upload, check_limits, new_upload_folder, save_upload
from archesong.workspace.workspace import Workspace


def open_scan(entry: Entry) -> Scan:
    return Scan(entry.folder)


def create_scan(
    workspace: Workspace,
    model_entry: Entry,
    inputs: Sequence[Path],
    name: str,
    *,
    uploads: Sequence[Upload] = (),
    zone: str | None = None,
    recorder_zone: str | None = None,
    progress: Progress = silent,
) -> Entry:
    """A scan that has yet to run. A path that a user typed must come from `Workspace.local_path`.

    Of `uploads`, only the recordings are kept: a table could name any file on the server.
    """
    name = checked_name(name)
    recordings = [upload for upload in uploads if is_recording(Path(upload.name))]
    if not inputs and not recordings:
        raise ArchesongError("There are no recordings to scan.")
    check_limits(workspace, recordings)
    model = open_model(model_entry, progress)
    with workspace.scans.draft() as draft:
        open_or_create(draft, model, home=ENTRY_TO_WORKSPACE)
        Scan(draft).set_zone(zone, recorder_zone)
        model.save(draft / MODEL_FILE, excerpts=False)
        folder = new_upload_folder(draft)
        for number, upload in enumerate(recordings):
            progress(number / len(recordings), "Copying the files")
            save_upload(folder / "uploads", upload)
        with transaction(draft) as database:
            write_inputs(database, draft, [*inputs, folder] if recordings else inputs)
        facts = {"model": model_entry.name, "model_key": model_entry.key}
        return workspace.scans.add(draft, name, facts)


def run_scan(workspace: Workspace, entry: Entry, progress: Progress = silent) -> Entry:
    """Scan what is left: all of a new scan, the rest of a stopped one, or files added since."""
    workspace.require_room()
    scan(read_model(entry), open_scan(entry).inputs, entry.folder, progress=progress)
    return entry


def for_download(workspace: Workspace, table: pd.DataFrame, files: pd.DataFrame) -> pd.DataFrame:
    """A table of a scan. A visitor's names each recording as `files` shows it, not by its path."""
    if not workspace.is_visitor:
        return table
    return table.assign(file=table["file"].map(files.set_index("file")["name"]))


def scan_job(workspace: Workspace, entry: Entry) -> Job[Entry] | None:
    """The job that runs this scan, or that last ran it."""
    return workspace.jobs.get(f"scan-{entry.key}")


def start_scan(workspace: Workspace, entry: Entry) -> Job[Entry]:
    """`run_scan`, in the background."""
    return workspace.jobs.start(
        f"scan-{entry.key}",
        lambda progress: run_scan(workspace, entry, progress),
        f"Scanning “{entry.name}”",
    )
