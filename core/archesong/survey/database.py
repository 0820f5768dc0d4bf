"""The SQLite file in which a scan is stored. Every change is one transaction."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from archesong.errors import BadFileError
from archesong.files import atomic_write

SCAN_FILE = "scan.sqlite"
FORMAT_VERSION = 1

_APPLICATION_ID = int.from_bytes(b"ArSc")
_PATIENCE_SECONDS = 60
# `pieces` holds what was found in the finished `blocks` of a recording, until its last block is
# in and the pieces are joined into `events`. A file that the latest run did not name is not
# `listed`: it is left out of the results, and kept for when it is named again.
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, file TEXT NOT NULL UNIQUE, listed INTEGER NOT NULL DEFAULT 1,
    state TEXT NOT NULL DEFAULT '', own_site TEXT, recorder TEXT NOT NULL DEFAULT '', began TEXT,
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


def create(folder: Path, facts: Mapping[str, Any]) -> None:
    """Make an empty scan, which appears whole or not at all."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(_SCHEMA)
        with database:
            write_facts(database, facts)
        with atomic_write(folder / SCAN_FILE) as file:
            file.write(database.serialize())


@contextmanager
def transaction(folder: Path) -> Iterator[sqlite3.Connection]:
    """A connection whose changes are all kept when the block ends, or none if it fails."""
    path = folder / SCAN_FILE
    if not path.is_file():
        raise BadFileError(folder, "holds no scan")
    try:
        with closing(sqlite3.connect(path, _PATIENCE_SECONDS)) as database, database:
            if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise BadFileError(path, "is not an Archesong scan")
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise BadFileError(path, "was written by a newer Archesong; upgrade to open it")
            yield database
    except sqlite3.OperationalError as error:
        raise BadFileError(path, f"cannot be used ({error})") from error
    except sqlite3.DatabaseError as error:
        raise BadFileError(path, f"is damaged ({error})") from error


def read_facts(database: sqlite3.Connection) -> dict[str, Any]:
    return {name: json.loads(value) for name, value in database.execute("SELECT * FROM facts")}


def write_facts(database: sqlite3.Connection, facts: Mapping[str, Any]) -> None:
    rows = [(name, json.dumps(value)) for name, value in facts.items()]
    database.executemany("REPLACE INTO facts VALUES (?, ?)", rows)
