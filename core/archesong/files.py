"""Files on disk: their state, their errors, and writing that never leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO
from uuid import uuid4

from archesong.errors import BadFileError


@dataclass(frozen=True)
class FileState:
    """A file as it is now: the key under which facts about its content are remembered."""

    path: Path
    size: int
    modified: int

    @classmethod
    def of(cls, path: Path) -> "FileState":
        try:
            status = path.stat()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise BadFileError(path, "no such file") from None
        except OSError as error:
            raise unreadable(path, error) from error
        if not S_ISREG(status.st_mode):
            raise BadFileError(path, "is not a file")
        return cls(path, status.st_size, status.st_mtime_ns)


def unreadable(path: Path, error: OSError) -> BadFileError:
    """The error for a file that the system refuses to read."""
    return BadFileError(path, f"cannot be read ({error.strerror or error})")


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A binary file that replaces `path` only once the block has ended and it is all on disk."""
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        with write_errors_reported(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    finally:
        if partial.exists():
            partial.unlink()


@contextmanager
def write_errors_reported(path: Path) -> Iterator[None]:
    """A full disk or a refusal inside the block becomes an error that names `path`."""
    try:
        yield
    except OSError as error:
        raise BadFileError(path, f"cannot be written ({error.strerror or error})") from error
