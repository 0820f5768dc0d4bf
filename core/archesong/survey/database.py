"""The SQLite file in which a scan is stored. Every change is one transaction."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock, Timeout

from archesong.datasets.stored_paths import StoredPaths
from archesong.errors import BadFileError
from archesong.files import atomic_write, write_errors_reported
from archesong.survey.headers import as_text
from archesong.survey.sqlite_files import SqliteFormat

SCAN_FILE = "scan.sqlite"

# `pieces` holds what was found in the finished `blocks` of a recording, until its last block is
# in and the pieces are joined into `events`. A file that the latest run did not name is not
# `listed`: it is left out of the results, and kept for when it is named again. `file` is a name
# of `stored_paths`; `state` is what the file was like when it lay at the full path `seen_at`.
_TABLES = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, file TEXT NOT NULL UNIQUE, listed INTEGER NOT NULL DEFAULT 1,
    seen_at TEXT NOT NULL DEFAULT '', state TEXT NOT NULL DEFAULT '',
    audio TEXT NOT NULL DEFAULT '', own_site TEXT, recorder TEXT NOT NULL DEFAULT '', began TEXT,
    no_clock TEXT NOT NULL DEFAULT '', rate INTEGER NOT NULL DEFAULT 0,
    duration REAL NOT NULL DEFAULT 0, analysed REAL NOT NULL DEFAULT 0,
    outcome TEXT NOT NULL DEFAULT 'waiting', cause TEXT NOT NULL DEFAULT ''
);
CREATE TABLE blocks (file INTEGER, start REAL, "end" REAL, heard_until REAL);
CREATE TABLE pieces (
    file INTEGER, start REAL, "end" REAL, low_hz REAL, high_hz REAL, strength REAL,
    familiarity REAL, scores BLOB
);
CREATE TABLE events (
    file INTEGER, start REAL, "end" REAL, label TEXT, confidence REAL, low_hz REAL, high_hz REAL
);
CREATE INDEX blocks_by_file ON blocks (file);
CREATE INDEX pieces_by_file ON pieces (file);
CREATE INDEX events_by_file ON events (file);
"""
_FORMAT = SqliteFormat("scan", b"ArSc", 1, _TABLES)


def create(folder: Path, facts: Mapping[str, Any]) -> None:
    """Make an empty scan, which appears whole or not at all."""
    with TemporaryDirectory() as draft:
        _FORMAT.create(Path(draft, SCAN_FILE))
        with transaction(Path(draft)) as database:
            write_facts(database, facts)
        with atomic_write(folder / SCAN_FILE) as file:
            file.write(Path(draft, SCAN_FILE).read_bytes())


def transaction(folder: Path) -> AbstractContextManager[sqlite3.Connection]:
    """A connection whose changes are all kept when the block ends, or none if it fails."""
    if not (folder / SCAN_FILE).is_file():
        raise BadFileError(folder, "holds no scan")
    return _FORMAT.transaction(folder / SCAN_FILE)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of `folder`, which is made if need be."""
    with write_errors_reported(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(folder / ".scanning").acquire(timeout=0)
        except Timeout:
            raise BadFileError(folder, "is in use by a scan that is still running") from None
    with held:
        yield


def stored_paths(database: sqlite3.Connection, folder: Path) -> StoredPaths:
    """How the scan in `folder` names its recordings and inputs."""
    return StoredPaths(folder, folder / read_facts(database)["home"])


def file_keys(database: sqlite3.Connection, folder: Path) -> dict[str, int]:
    """The `id` of each recording, by its path of today."""
    paths = stored_paths(database, folder)
    return {paths.path(name): key for name, key in database.execute("SELECT file, id FROM files")}


def write_inputs(database: sqlite3.Connection, folder: Path, inputs: Iterable[Path]) -> None:
    paths = stored_paths(database, folder)
    write_facts(database, {"inputs": [as_text(paths.name(path)) for path in inputs]})


def read_facts(database: sqlite3.Connection) -> dict[str, Any]:
    return {name: json.loads(value) for name, value in database.execute("SELECT * FROM facts")}


def write_facts(database: sqlite3.Connection, facts: Mapping[str, Any]) -> None:
    rows = [(name, json.dumps(value)) for name, value in facts.items()]
    database.executemany("REPLACE INTO facts VALUES (?, ?)", rows)
