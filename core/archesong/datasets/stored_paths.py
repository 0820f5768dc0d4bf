"""How stored files name recordings, so that what belongs together can be moved together."""

import os
import posixpath
import re
from pathlib import Path

from archesong.samples import SAMPLE_DATA

_SAMPLES = "<samples>/"
_SAMPLE_FOLDER = f"{SAMPLE_DATA.as_posix()}/"
# Of any system, since a workspace may come from another.
_FULL_PATH = re.compile(r"/|[A-Za-z]:/")


class StoredPaths:
    """The names in a file that lies in `folder`, and that moves with `home`, a folder above it.

    A recording in `home` is named from `folder`, and a sample recording from wherever Archesong is
    installed. Any other has its full path.
    """

    def __init__(self, folder: Path, home: Path) -> None:
        self._folder, self._home = _with_slash(folder), _with_slash(home)

    def name(self, file: Path) -> str:
        path = (file if _FULL_PATH.match(file.as_posix()) else file.absolute()).as_posix()
        if path.startswith(_SAMPLE_FOLDER):
            return _SAMPLES + path.removeprefix(_SAMPLE_FOLDER)
        if f"{path}/".startswith(self._home):
            return Path(os.path.relpath(path, self._folder)).as_posix()
        return path

    def path(self, name: str) -> str:
        """Where `name` leads today, with forward slashes."""
        if name.startswith(_SAMPLES):
            return _SAMPLE_FOLDER + name.removeprefix(_SAMPLES)
        return name if _FULL_PATH.match(name) else posixpath.normpath(self._folder + name)


def _with_slash(folder: Path) -> str:
    return Path(os.path.normpath(folder.absolute())).as_posix().rstrip("/") + "/"
