"""The owner's folders, one level at a time. A classroom's visitors see none of them."""

import os
from contextlib import suppress
from pathlib import Path
from string import ascii_uppercase

from archesong.files import unreadable
from archesong.sound.decoding import is_clutter, is_recording
from archesong.workspace.workspace import Workspace

# Where macOS and Linux put memory cards and external disks.
_MOUNTS = ("Volumes/*", "media/*/*", "run/media/*/*", "mnt/*")


def starting_places(workspace: Workspace) -> dict[str, Path]:
    """The home folder and the drives, by name."""
    home = workspace.local_path("~")
    if os.name == "nt":
        drives = {f"{letter}:": Path(f"{letter}:/") for letter in ascii_uppercase}
    else:
        root = Path(home.anchor)
        drives = {place.name: place for pattern in _MOUNTS for place in root.glob(pattern)}
        drives["This computer"] = root
    places = {"Home": home}
    for name, place in drives.items():
        with suppress(OSError):
            if place.is_dir():
                places.setdefault(name, place)
    return places


def look_inside(workspace: Workspace, path: Path) -> tuple[list[Path], int]:
    """The folders in a folder, and how many recordings lie directly in it."""
    path = workspace.local_path(str(path))
    if not path.is_dir():
        return [], 0
    try:
        with os.scandir(path) as listing:
            entries = [(Path(e.path), e.is_dir()) for e in listing if not is_clutter(e.name)]
    except OSError as error:
        raise unreadable(path, error) from error
    folders = [entry for entry, is_folder in entries if is_folder]
    n_recordings = sum(is_recording(entry) for entry, is_folder in entries if not is_folder)
    return sorted(folders, key=lambda folder: folder.name.casefold()), n_recordings
