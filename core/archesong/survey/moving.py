"""Pointing a scan at its recordings again, after their folder has moved."""

import os
from pathlib import Path

import pandas as pd

from archesong.datasets.moves import Move, lost_files, shared_folder
from archesong.survey.database import file_keys, locked, stored_paths, transaction, write_inputs
from archesong.survey.stored import Scan


def lost_recordings(files: pd.DataFrame) -> list[str]:
    """Those of `Scan.files` that could be read once, and whose folder has gone since."""
    return lost_files(files["file"][files["audio"] != ""].tolist())


def follow_move(scan: Scan, move: Move) -> None:
    """Name the recordings that are gone by their new paths. Events, sites and progress stay."""
    with locked(scan.folder):
        before = scan.files().set_index("file")
        # Files that were deleted or never read go along, or the folder levels would shift.
        gone = (file for file in before.index if not os.path.isfile(file))  # noqa: PTH113
        moved = {file: move.of(Path(file)) for file in gone if Path(file).is_relative_to(move.old)}
        stayed = before.index.difference(list(moved)).tolist()
        inputs = [
            path if any(Path(file).is_relative_to(path) for file in stayed) else move.of(path)
            for path in scan.inputs
        ]
        if outside := [
            new.as_posix() for new in moved.values() if not any(map(new.is_relative_to, inputs))
        ]:
            inputs.append(Path(shared_folder(outside)))
        with transaction(scan.folder) as database:
            paths, keys = stored_paths(database, scan.folder), file_keys(database, scan.folder)
            database.executemany(
                "UPDATE OR IGNORE files SET file = ? WHERE id = ?",
                [(paths.name(new), keys[old]) for old, new in moved.items()],
            )
            write_inputs(database, scan.folder, inputs)
        _keep_sites(scan, {moved.get(f, Path(f)).as_posix(): s for f, s in before["site"].items()})


def _keep_sites(scan: Scan, sites: dict[str, str]) -> None:
    """The rule may give other sites now, as when a memory card's name stood for one."""
    now = scan.files().set_index("file")["site"].to_dict()
    scan.set_sites({file: site for file, site in sites.items() if now.get(file) != site})
