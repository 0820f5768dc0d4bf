"""Which recordings a scan covers, and what is known of each before it is decoded."""

import os
from collections.abc import Iterable
from datetime import UTC
from pathlib import Path
from typing import NamedTuple

from archesong.datasets import load_inputs
from archesong.datasets.identity import audio_id
from archesong.errors import BadFileError
from archesong.files import FileState
from archesong.sound.clock import read_clock
from archesong.sound.decoding import audio_info

Inputs = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
"""Recordings, folders, or tables that name recordings."""


class Header(NamedTuple):
    """`began` is an ISO time, without a zone if the recorder stated none."""

    state: str = ""
    audio: str = ""
    recorder: str = ""
    began: str | None = None
    no_clock: str = ""
    rate: int = 0
    duration: float = 0.0
    cause: str = ""
    """Why the file cannot be scanned, if so."""


def absolute_paths(inputs: Inputs) -> list[Path]:
    several = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    return [_absolute(Path(name).expanduser()) for name in several]


def list_recordings(inputs: Iterable[Path]) -> dict[Path, str]:
    """Each recording once, with why it cannot be used where that is known already."""
    faults: dict[Path, str] = {}
    for example in load_inputs(inputs):
        file = _absolute(example.file)
        if (storable := as_text(file.as_posix())) != file.as_posix():
            faults[Path(storable)] = "has a name that is not valid text: rename it"
        elif faults.get(file) != "":
            faults[file] = example.fault
    return faults


def as_text(path: str) -> str:
    """A path as valid text, which SQLite and CSV need."""
    return path.encode(errors="backslashreplace").decode()


def state_of(file: Path) -> str:
    """What changes when a file does; "" if it cannot be reached."""
    try:
        state = FileState.of(file)
    except BadFileError:
        return ""
    return f"{state.size} {state.modified}"


def read_header(file: Path, fault: str = "") -> Header:
    if fault:
        return Header(cause=fault)
    state, clock = state_of(file), read_clock(file)
    began = clock.start
    # The time on the recorder's face is kept, so that its zone can be given or put right later.
    if began is None and "zone" in clock.reason and (face := read_clock(file, UTC).start):
        began = face.replace(tzinfo=None)
    iso = began.isoformat() if began else None
    try:
        info = audio_info(file)
    except BadFileError as error:
        # By its name it still belongs to a night, which must not pass for one without a recording.
        return Header(state, recorder=clock.recorder, began=iso, cause=error.cause)
    audio = audio_id(file)
    return Header(state, audio, clock.recorder, iso, clock.reason, info.rate, info.duration)


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))
