"""Telling whether two files are the same."""

import hashlib
from pathlib import Path

_GLANCE_BYTES = 4096


def glance(file: Path) -> str:
    """A digest of a file's size and of a few places in it, or of its name if it is gone."""
    try:
        size = file.stat().st_size
        digest = hashlib.sha256(str(size).encode())
        with file.open("rb") as opened:
            for quarter in range(5):
                opened.seek(max(size - _GLANCE_BYTES, 0) * quarter // 4)
                digest.update(opened.read(_GLANCE_BYTES))
    except OSError:
        return file.name
    return digest.hexdigest()
