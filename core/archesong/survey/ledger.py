"""A scan's account of what is done and what is left, kept so that it can stop at any moment."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from archesong.datasets.stored_paths import StoredPaths
from archesong.progress import Progress
from archesong.survey.database import stored_paths, transaction
from archesong.survey.events import find_events
from archesong.survey.headers import Header, read_header, state_of
from archesong.survey.listening import Listener, Outcome, Piece
from archesong.threads import map_threads

_SCORE_TYPE = "<f4"


class Stretch(NamedTuple):
    """A part of a recording that is still to be scanned."""

    file: Path
    rate: int
    start: float
    end: float


class _Known(NamedTuple):
    """A recording that an earlier run has entered."""

    key: int
    seen_at: str
    state: str
    audio: str
    listed: bool
    failed: bool

    def is_unchanged(self, file: Path) -> bool:
        # What was found in a file that is out of reach, on a drive that is unplugged, is kept.
        return not self.failed and state_of(file) in (self.state, "")

    def has_only_moved(self, file: Path, header: Header) -> bool:
        """A copy may have another modification time. In the same place, that means an edit."""
        return not self.failed and self.audio == header.audio and self.seen_at != file.as_posix()


def enter_files(
    folder: Path, inputs: Sequence[Path], faults: Mapping[Path, str], progress: Progress
) -> None:
    """List the recordings found in `inputs`. Those that are new, changed or failed start afresh."""
    with transaction(folder) as database:
        paths = stored_paths(database, folder)
        query = "SELECT file, id, seen_at, state, audio, listed, outcome = 'failed' FROM files"
        known = {Path(paths.path(name)): _Known(*row) for name, *row in database.execute(query)}
    fresh = [file for file in faults if file not in known or not known[file].is_unchanged(file)]
    read = map_threads(
        lambda file: read_header(file, faults[file]), fresh, progress, "Listing the recordings"
    )
    headers = dict(zip(fresh, read, strict=True))
    known |= _moved_here(headers, known, faults)
    with transaction(folder) as database:
        database.execute("UPDATE files SET listed = 0")
        away = _out_of_reach(known, headers, inputs, faults)
        database.executemany("UPDATE files SET listed = 1 WHERE id = ?", [(key,) for key in away])
        for file in faults:
            old, header = known.get(file), headers.get(file)
            if old:
                change = "UPDATE OR REPLACE files SET file = ?, listed = 1 WHERE id = ?"
                database.execute(change, (paths.name(file), key := old.key))
            else:
                insert = "INSERT INTO files (file) VALUES (?)"
                key = database.execute(insert, (paths.name(file),)).lastrowid or 0
            if header and not (old and old.has_only_moved(file, header)):
                _start_afresh(database, key, header)
            change = "UPDATE files SET seen_at = ?, state = coalesce(?, state) WHERE id = ?"
            database.execute(change, (file.as_posix(), header and header.state, key))


def _moved_here(
    headers: Mapping[Path, Header], known: Mapping[Path, _Known], named: Collection[Path]
) -> dict[Path, _Known]:
    """For new files, the recordings of the same name and audio that are no longer named."""
    spare = defaultdict(list)
    for file, old in known.items():
        if old.audio and file not in named:
            spare[file.name, old.audio].append(old)
    return {
        file: same.pop(0)
        for file, header in headers.items()
        if file not in known and (same := spare[file.name, header.audio])
    }


def _out_of_reach(
    known: Mapping[Path, _Known],
    headers: Mapping[Path, Header],
    inputs: Sequence[Path],
    named: Collection[Path],
) -> list[int]:
    """The recordings of whole folders that are gone from `inputs`: unplugged, or archived.

    Their results stay in the tables, since they may be all that is left of them. Those that have
    come back in another format would be counted twice.
    """
    folders, roots = {file.parent for file in named}, set(inputs)
    present = {(headers.get(file) or known[file]).audio for file in named}
    new_suffixes = {file.stem: file.suffix for file in named if file not in known}
    return [
        old.key
        for file, old in known.items()
        if old.listed
        and old.audio
        and old.audio not in present
        and new_suffixes.get(file.stem, file.suffix) == file.suffix
        and file.parent not in folders
        and not roots.isdisjoint(file.parents)
    ]


def _start_afresh(database: sqlite3.Connection, key: int, header: Header) -> None:
    _forget(database, key, "blocks", "pieces", "events")
    database.execute(
        """UPDATE files SET state = ?, audio = ?, recorder = ?, began = ?, no_clock = ?, rate = ?,
           duration = ?, cause = ?, analysed = 0, outcome = ? WHERE id = ?""",
        (*header, "failed" if header.cause else "waiting", key),
    )


def copy_own_sites(source: Path, folder: Path) -> None:
    """Give a scan that has yet to run the sites that were named by hand in another."""
    with transaction(source) as database:
        theirs = stored_paths(database, source)
        rows = database.execute("SELECT file, own_site FROM files WHERE own_site NOT NULL")
        sites = {Path(theirs.path(name)): site for name, site in rows}
    with transaction(folder) as database:
        paths = stored_paths(database, folder)
        # As failed ones, they start afresh once they are listed.
        database.executemany(
            "INSERT INTO files (file, own_site, listed, outcome) VALUES (?, ?, 0, 'failed')",
            [(paths.name(file), site) for file, site in sites.items()],
        )


def unscanned(folder: Path) -> list[Stretch]:
    """What the finished blocks leave of the waiting recordings."""
    done = defaultdict(list)
    with transaction(folder) as database:
        for key, *span in database.execute('SELECT file, start, "end" FROM blocks ORDER BY start'):
            done[key].append(span)
        paths = stored_paths(database, folder)
        waiting = database.execute(
            """SELECT id, file, rate, duration FROM files WHERE listed AND outcome = 'waiting'
               ORDER BY file"""
        ).fetchall()
    return [
        Stretch(Path(paths.path(file)), rate, *gap)
        for key, file, rate, duration in waiting
        for gap in _gaps(done[key], duration)
    ]


def record(folder: Path, listener: Listener, outcomes: Iterable[Outcome]) -> None:
    """Store what some blocks gave, and close each recording whose last block is among them."""
    with transaction(folder) as database:
        paths = stored_paths(database, folder)
        touched = {key for outcome in outcomes if (key := _store(database, paths, outcome))}
        for key in touched:
            _close_if_whole(database, key, listener)


def _store(database: sqlite3.Connection, paths: StoredPaths, outcome: Outcome) -> int | None:
    block = outcome.block
    query = "SELECT id, outcome = 'failed' FROM files WHERE file = ?"
    key, failed = database.execute(query, (paths.name(block.file),)).fetchone()
    if failed:
        return None
    if outcome.cause:
        # All of it, since which part a fault spoils would depend on the size of the blocks.
        _forget(database, key, "blocks", "pieces")
        change = "UPDATE files SET outcome = 'failed', cause = ? WHERE id = ?"
        database.execute(change, (outcome.cause, key))
        return None
    span = key, block.start, block.end, outcome.heard_until
    database.execute("INSERT INTO blocks VALUES (?, ?, ?, ?)", span)
    database.executemany(
        "INSERT INTO pieces VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [(key, *each[:-1], each.scores.astype(_SCORE_TYPE).tobytes()) for each in outcome.pieces],
    )
    return key


def _close_if_whole(database: sqlite3.Connection, key: int, listener: Listener) -> None:
    query = 'SELECT start, "end", heard_until FROM blocks WHERE file = ? ORDER BY start'
    blocks = database.execute(query, (key,)).fetchall()
    (duration,) = database.execute("SELECT duration FROM files WHERE id = ?", (key,)).fetchone()
    if any(_gaps([block[:2] for block in blocks], duration)):
        return
    rows = database.execute(
        'SELECT * FROM pieces WHERE file = ? ORDER BY start, "end", low_hz, strength', (key,)
    )
    pieces = (Piece._make((*row[1:-1], np.frombuffer(row[-1], _SCORE_TYPE))) for row in rows)
    events = [(key, *event) for event in find_events(listener, pieces)]
    database.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", events)
    _forget(database, key, "blocks", "pieces")
    analysed = min(max(block[2] for block in blocks), duration)
    change = "UPDATE files SET outcome = 'done', analysed = ? WHERE id = ?"
    database.execute(change, (analysed, key))


def _gaps(spans: Iterable[Iterable[float]], duration: float) -> Iterator[tuple[float, float]]:
    reached = 0.0
    for start, end in [*spans, (duration, duration)]:
        if start > reached:
            yield reached, start
        reached = end


def _forget(database: sqlite3.Connection, key: int, *tables: str) -> None:
    for table in tables:
        database.execute(f"DELETE FROM {table} WHERE file = ?", (key,))
