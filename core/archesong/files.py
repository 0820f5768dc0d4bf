"""Writing files so that a crash or a full disk never leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from archesong.errors import BadFileError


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
