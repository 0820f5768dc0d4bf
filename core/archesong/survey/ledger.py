"""A scan's account of what is done and what is left, kept so that it can stop at any moment."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from archesong.progress import Progress
from archesong.survey.database import transaction
from archesong.survey.events import find_events
from archesong.survey.headers import read_header, state_of
from archesong.survey.listening import Listener, Outcome, Piece
from archesong.threads import map_threads

_SCORE_TYPE = "<f4"


class Stretch(NamedTuple):
    """A part of a recording that is still to be scanned."""

    file: Path
    rate: int
    start: float
    end: float


def enter_files(folder: Path, faults: Mapping[Path, str], progress: Progress) -> None:
    """Make these the scan's recordings. Those that are new, changed or failed start afresh."""
    with transaction(folder) as database:
        rows = database.execute("SELECT file, state FROM files WHERE outcome != 'failed'")
        known = {Path(file): state for file, state in rows}
    # What was found in a file that is out of reach, on a drive that is unplugged, is kept.
    fresh = [
        file for file in faults if file not in known or state_of(file) not in (known[file], "")
    ]
    headers = map_threads(
        lambda file: read_header(file, faults[file]), fresh, progress, "Listing the recordings"
    )
    with transaction(folder) as database:
        database.execute("UPDATE files SET listed = 0")
        database.executemany(
            "INSERT INTO files (file) VALUES (?) ON CONFLICT (file) DO UPDATE SET listed = 1",
            [(file.as_posix(),) for file in faults],
        )
        for file, header in zip(fresh, headers, strict=True):
            key = _key(database, file)
            _forget(database, key, "blocks", "pieces", "events")
            database.execute(
                """UPDATE files SET state = ?, recorder = ?, began = ?, no_clock = ?, rate = ?,
                   duration = ?, cause = ?, analysed = 0, outcome = ? WHERE id = ?""",
                (*header, "failed" if header.cause else "waiting", key),
            )


def unscanned(folder: Path) -> list[Stretch]:
    """What the finished blocks leave of the waiting recordings."""
    done = defaultdict(list)
    with transaction(folder) as database:
        for key, *span in database.execute('SELECT file, start, "end" FROM blocks ORDER BY start'):
            done[key].append(span)
        waiting = database.execute(
            """SELECT id, file, rate, duration FROM files WHERE listed AND outcome = 'waiting'
               ORDER BY file"""
        ).fetchall()
    return [
        Stretch(Path(file), rate, *gap)
        for key, file, rate, duration in waiting
        for gap in _gaps(done[key], duration)
    ]


def record(folder: Path, listener: Listener, outcomes: Iterable[Outcome]) -> None:
    """Store what some blocks gave, and close each recording whose last block is among them."""
    with transaction(folder) as database:
        touched = {key for outcome in outcomes if (key := _store(database, outcome))}
        for key in touched:
            _close_if_whole(database, key, listener)


def _store(database: sqlite3.Connection, outcome: Outcome) -> int | None:
    block = outcome.block
    key = _key(database, block.file)
    if database.execute("SELECT outcome FROM files WHERE id = ?", (key,)).fetchone()[0] == "failed":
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


def _key(database: sqlite3.Connection, file: Path) -> int:
    return database.execute("SELECT id FROM files WHERE file = ?", (file.as_posix(),)).fetchone()[0]


def _forget(database: sqlite3.Connection, key: int, *tables: str) -> None:
    for table in tables:
        database.execute(f"DELETE FROM {table} WHERE file = ?", (key,))
