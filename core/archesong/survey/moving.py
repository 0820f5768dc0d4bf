"""Pointing a scan at its recordings again, after their folder has moved."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from archesong.datasets.moves import Move, is_there, lost_files, shared_folder
from archesong.survey.database import file_keys, locked, stored_paths, transaction, write_inputs
from archesong.survey.stored import Scan


def noted_audio(files: pd.DataFrame) -> dict[str, str]:
    """The `audio_id` of each of `Scan.files` that could be read."""
    pairs = zip(files["file"].tolist(), files["audio"].tolist(), strict=True)
    return {file: audio for file, audio in pairs if audio}


def lost_recordings(files: pd.DataFrame) -> list[str]:
    """Those of `Scan.files` that have gone since, or in whose place other audio lies."""
    return lost_files(noted_audio(files))


def follow_move(scan: Scan, move: Move) -> None:
    """Name the recordings that are gone by their new paths. Events, sites and progress stay."""
    with locked(scan.folder):
        before = scan.files().set_index("file")
        moved = move.places(_gone(before["audio"].to_dict(), move.old))
        inputs = _inputs_after(scan.inputs, move, moved, before.index)
        with transaction(scan.folder) as database:
            paths, keys = stored_paths(database, scan.folder), file_keys(database, scan.folder)
            database.executemany(
                "UPDATE OR IGNORE files SET file = ? WHERE id = ?",
                [(paths.name(new), keys[old]) for old, new in moved.items()],
            )
            write_inputs(database, scan.folder, inputs)
        _keep_sites(scan, {moved.get(f, Path(f)).as_posix(): s for f, s in before["site"].items()})


def _gone(ids: dict[str, str], folder: Path) -> dict[str, str]:
    """Files that were deleted or never read go along too, or the folder levels would shift."""
    inside = [file for file in ids if Path(file).is_relative_to(folder)]
    gone = {file for file in inside if not is_there(file, ids[file])}
    left = {Path(file).parent for file in gone}
    return {f: ids[f] for f in inside if f in gone or (not ids[f] and Path(f).parent in left)}


def _inputs_after(
    inputs: list[Path], move: Move, moved: dict[str, Path], files: Iterable[str]
) -> list[Path]:
    """Inputs that hold all recordings. One that they have all left may be another disk's now."""
    kept = _with_parents(Path(file) for file in files if file not in moved)
    left, reached = _with_parents(map(Path, moved)) - kept, _with_parents(moved.values())
    inputs = [
        path if path in kept else move.of(path)
        for path in inputs
        if path not in left or move.of(path) in reached
    ]
    named = set(inputs)
    outside = [new.as_posix() for new in moved.values() if named.isdisjoint((new, *new.parents))]
    return [*inputs, Path(shared_folder(outside))] if outside else inputs


def _with_parents(files: Iterable[Path]) -> set[Path]:
    return {path for file in files for path in (file, *file.parents)}


def _keep_sites(scan: Scan, sites: dict[str, str]) -> None:
    """The rule may give other sites now, as when a memory card's name stood for one."""
    now = scan.files().set_index("file")["site"].to_dict()
    scan.set_sites({file: site for file, site in sites.items() if now.get(file) != site})
