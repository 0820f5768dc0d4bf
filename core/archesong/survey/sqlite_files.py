"""SQLite files that state their format and version. Every change is one transaction."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from archesong.errors import BadFileError, newer_format

_PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class SqliteFormat:
    """A kind of file: what to call it, the four bytes that mark it, and its tables."""

    noun: str
    mark: bytes
    version: int
    tables: str

    def create(self, path: Path) -> None:
        """Make the file, unless it is there. Of two who try at once, the second changes nothing."""
        with _connection(path) as database:
            database.execute("BEGIN IMMEDIATE")
            if not database.execute("SELECT count(*) FROM sqlite_schema").fetchone()[0]:
                database.execute(f"PRAGMA application_id = {int.from_bytes(self.mark)}")
                database.execute(f"PRAGMA user_version = {self.version}")
                # `executescript` would commit first, and let another writer in.
                for statement in self.tables.split(";"):
                    database.execute(statement)

    @contextmanager
    def transaction(self, path: Path) -> Iterator[sqlite3.Connection]:
        """A connection whose changes are all kept when the block ends, or none if it fails."""
        with _connection(path) as database:
            if database.execute("PRAGMA application_id").fetchone()[0] != int.from_bytes(self.mark):
                raise BadFileError(path, f"is not an Archesong {self.noun}")
            if database.execute("PRAGMA user_version").fetchone()[0] > self.version:
                raise newer_format(path)
            yield database


@contextmanager
def _connection(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=_PATIENCE_SECONDS)) as database, database:
            yield database
    except (sqlite3.OperationalError, OSError) as error:
        raise BadFileError(path, f"cannot be used ({error})") from error
    except sqlite3.DatabaseError as error:
        raise BadFileError(path, f"is damaged ({error})") from error
