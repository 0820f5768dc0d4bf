"""Finding recordings again whose folder has moved, as on a disk with a new drive letter."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from posixpath import commonprefix
from typing import NamedTuple

from archesong.datasets.identity import audio_id

_MOST_COMPARED = 200


class Move(NamedTuple):
    """What lay in the folder `old` lies in `new`."""

    old: Path
    new: Path

    def of(self, path: Path) -> Path:
        return self.new / path.relative_to(self.old) if path.is_relative_to(self.old) else path


def shared_folder(files: Sequence[str]) -> str:
    """The folder that holds all of `files`, with its last slash; "" if they share none."""
    shared = commonprefix(list(files))
    return shared[: shared.rfind("/") + 1]


def lost_files(files: Iterable[str]) -> list[str]:
    """The files of the folders in which none of them is left. One look a folder mostly tells."""
    by_folder = defaultdict(list)
    for file in files:
        by_folder[file.rpartition("/")[0]].append(file)
    gone = (group for group in by_folder.values() if not any(map(os.path.isfile, group)))
    return [file for group in gone for file in group]


def find_move(lost: Mapping[str, str], present: Sequence[Path]) -> Move | None:
    """The move that leads most of the `lost` files to `present` ones.

    `lost` has the `audio_id` of each, or "" where that is not known. Recorders give the same names
    at every site, so names alone count only if no id is known.
    """
    by_name = defaultdict(list)
    for file in present:
        by_name[file.name].append(file)
    telling = [file for file, audio in lost.items() if audio] or lost
    named = [file for file in telling if Path(file).name in by_name]
    pairs = defaultdict(list)
    for old in named[:: len(named) // _MOST_COMPARED + 1]:
        for new in by_name[Path(old).name]:
            pairs[_move_between(Path(old), new)].append((lost[old], new))
    # Of two that explain as much, the one that keeps more of the folders' names.
    for move in sorted(pairs, key=lambda move: (-len(pairs[move]), len(move.old.parts))):
        if any(not audio or audio_id(new) == audio for audio, new in pairs[move]):
            return move
    return None


def _move_between(old: Path, new: Path) -> Move:
    while old.name and old.name == new.name:
        old, new = old.parent, new.parent
    return Move(old, new)
