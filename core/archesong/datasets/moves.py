"""Finding recordings again whose folder has moved, as on a disk with a new drive letter."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from posixpath import commonprefix
from typing import NamedTuple

from archesong.datasets.identity import audio_id
from archesong.errors import BadFileError

_MOST_COMPARED = 200


class Move(NamedTuple):
    """What lay in the folder `old` lies in `new`."""

    old: Path
    new: Path

    def of(self, path: Path) -> Path:
        return self.new / path.relative_to(self.old) if path.is_relative_to(self.old) else path

    def explains(self, lost: Mapping[str, str]) -> bool:
        """Whether it leads one of some files, each with its `audio_id` or "", to that audio."""
        found = ((lost[file], audio_id(self.of(Path(file)))) for file in _telling(lost))
        return any(there and noted in ("", there) for noted, there in found)

    def places(self, lost: Mapping[str, str]) -> dict[str, Path]:
        """The new path of each file, but for folders that would be mistaken for another site's."""
        places: dict[str, Path] = {}
        for files in _by_folder(lost):
            new = {file: self.of(Path(file)) for file in files}
            known = {file: lost[file] for file in files if lost[file]}
            occupied = (Path(file).is_file() or new[file].is_file() for file in known)
            if self.explains(known) or not any(occupied):
                places |= {file: new[file] for file in files if new[file] != Path(file)}
        return places


def shared_folder(files: Sequence[str]) -> str:
    """The folder that holds all of `files`, with its last slash; "" if they share none."""
    shared = commonprefix(list(files))
    return shared[: shared.rfind("/") + 1]


def is_there(file: str, audio: str) -> bool:
    """Whether a file exists, and has this `audio_id` unless that is ""."""
    return audio_id(Path(file)) == audio if audio else Path(file).is_file()


def lost_files(files: Mapping[str, str]) -> list[str]:
    """Those that are not `is_there`. A folder that has its first and its last passes for whole."""
    lost = []
    for group in _by_folder(files):
        if not all(is_there(file, files[file]) for file in (min(group), max(group))):
            lost += [file for file in group if not is_there(file, files[file])]
    return lost


def require_same_disk(files: Mapping[str, str], otherwise: str) -> None:
    """Refuse a folder that holds other audio under the names of all of `files`, by `audio_id`.

    Every memory card gets the same path, and recorders give the same names at every site. One
    changed file is taken for an edit. `otherwise` is what to do if all have been edited.
    """
    for group in _by_folder(filter(files.get, files)):
        found = (audio_id(Path(file)) == files[file] for file in group)
        if not any(found) and sum(Path(file).is_file() for file in group) > 1:
            raise BadFileError(
                Path(group[0]).parent,
                "holds other recordings than before, under the same names. If it is another "
                f"memory card, put the first one back. {otherwise}",
            )


def find_move(lost: Mapping[str, str], present: Sequence[Path]) -> Move | None:
    """The move that `explains` the `lost` files, and leads most of them to `present` ones."""
    by_name = defaultdict(list)
    for file in present:
        by_name[file.name].append(file)
    named = [file for file in _telling(lost) if Path(file).name in by_name]
    moved: dict[Move, dict[str, str]] = defaultdict(dict)
    for old in named[:: len(named) // _MOST_COMPARED + 1]:
        for new in by_name[Path(old).name]:
            moved[_move_between(Path(old), new)][old] = lost[old]
    # Of two that find as many, the one that keeps more of the folders' names.
    ranked = sorted(moved, key=lambda move: (-len(moved[move]), len(move.old.parts)))
    return next((move for move in ranked if move.explains(moved[move])), None)


def _by_folder(files: Iterable[str]) -> Iterable[list[str]]:
    by_folder = defaultdict(list)
    for file in files:
        by_folder[file.rpartition("/")[0]].append(file)
    return by_folder.values()


def _telling(lost: Mapping[str, str]) -> list[str]:
    """Recorders give the same names at every site, so names alone count only if no id is known."""
    return [file for file, audio in lost.items() if audio] or list(lost)


def _move_between(old: Path, new: Path) -> Move:
    while old.name and old.name == new.name:
        old, new = old.parent, new.parent
    return Move(old, new)
