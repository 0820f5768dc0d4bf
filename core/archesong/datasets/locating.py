"""Finding the recordings that annotations are about, though their paths be another computer's."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path, PureWindowsPath

from archesong.datasets.examples import Example
from archesong.datasets.formats.annotation import Annotation
from archesong.sound.decoding import is_recording, walk_files

POINT_SECONDS = 0.5
"""The length of the example around a point label."""

# A table may lie at the top of a whole disk.
_SEARCHED_FILES = 200_000
# Where a recording's name may end in the name of its annotations: x.Table.1.selections.txt.
_NAME_END = re.compile(r"\.(?=[^\W\d])|[ _-](?=(label|annotation|selection)s?\.)")


class Locator:
    """The recordings under a folder. If `confined`, no path may lead out of it."""

    def __init__(self, root: Path, *, confined: bool, files: Sequence[Path] | None = None) -> None:
        self._root, self._confined, self._files = _plain(root.absolute()), confined, files

    def examples(self, source: Path, annotations: Sequence[Annotation]) -> list[Example]:
        """One example for each annotation of the file `source`, with its fault if it has one."""
        names = {annotation.file for annotation in annotations if not annotation.fault}
        found = {name: self._find(source, name) for name in names}
        self._drop_rivals(source, found)
        examples = []
        for annotation in annotations:
            files = found.get(annotation.file, [])
            if annotation.fault:
                line = f"line {annotation.line}" if annotation.line else "a label"
                named = f" ({annotation.file[:200]})" if annotation.file else ""
                examples.append(Example(source, fault=f"{line}{named}: {annotation.fault}"))
            elif len(files) == 1:
                examples.append(as_example(annotation, files[0]))
            else:
                examples.append(self._not_found(source, annotation, files))
        return examples

    def companions(self, source: Path) -> list[Path]:
        """The recordings that an annotation file is named after, the nearest if several."""
        name = _folded(source.name)
        for end in reversed([match.start() for match in _NAME_END.finditer(name)]):
            if files := self._by_name.get(name[:end]):
                return _nearest(source, files)
        return []

    def _find(self, source: Path, written: str) -> list[Path]:
        if not written:
            return self.companions(source)
        if direct := self._direct(source, written):
            return [direct]
        parts, anchored = _parts(written), bool(PureWindowsPath(written).anchor)
        # Another computer's folders may have any names, unless this one has the same folder.
        foreign = anchored and parts[-2:-1] not in self._folder_names
        shared = {}
        for file in self._by_name.get(parts[-1], []) if parts else []:
            folders = _parts(file.relative_to(self._root).as_posix())[:-1]
            n_shared = _shared_end(parts[:-1], folders)
            # site1/a.wav is not site2/a.wav.
            needed = 1 if anchored else len(parts) - 1
            if foreign or n_shared >= min(needed, len(folders)):
                shared[file] = n_shared
        return _nearest(source, [file for file in shared if shared[file] == max(shared.values())])

    def _direct(self, source: Path, written: str) -> Path | None:
        for spelling in (written, written.replace("\\", "/")):
            file = source.parent / spelling
            allowed = not self._confined or _plain(file.absolute()).is_relative_to(self._root)
            if allowed and os.path.isfile(file):  # noqa: PTH113  (never raises, unlike Path's)
                return _plain(file) if self._confined else file
        return None

    def _drop_rivals(self, source: Path, found: dict[str, list[Path]]) -> None:
        """Where paths in different folders led to one file, only the closest match is that file."""
        claims: dict[Path, list[str]] = defaultdict(list)
        for name, files in found.items():
            if name and len(files) == 1:
                claims[files[0]].append(name)
        for file, names in claims.items():
            folders = {name: _parts(name)[:-1] for name in names}
            if len(set(folders.values())) > 1:
                own = _parts(str(file.absolute()))[:-1]
                shared = {name: _shared_end(folders[name], own) for name in names}
                best = {folders[name] for name in names if shared[name] == max(shared.values())}
                for name in names:
                    if not self._direct(source, name) and best != {folders[name]}:
                        found[name] = []

    def _not_found(self, source: Path, annotation: Annotation, files: list[Path]) -> Example:
        if files:
            listed = ", ".join(file.relative_to(self._root).as_posix() for file in files[:3])
            fault = f"could mean several recordings ({listed})"
        else:
            fault = "no such file" if annotation.file else "has no recording of its name beside it"
        file = Path(annotation.file.replace("\\", "/"))
        if not PureWindowsPath(annotation.file).anchor:
            file = source.parent / file if annotation.file else source
        return Example(file, None, annotation.start, annotation.end, fault=fault)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        """Each recording under its name, and under its name without the ending."""
        files = self._files or islice(walk_files(self._root), _SEARCHED_FILES)
        by_name = defaultdict(list)
        for file in filter(is_recording, files):
            by_name[_folded(file.name)].append(file)
            by_name[_folded(file.stem)].append(file)
        return by_name

    @cached_property
    def _folder_names(self) -> set[tuple[str, ...]]:
        return {(_folded(file.parent.name),) for files in self._by_name.values() for file in files}


def as_example(annotation: Annotation, file: Path) -> Example:
    """The example that an annotation marks in `file`."""
    start, end = annotation.start, annotation.end
    if start is not None and start == end:
        start, end = max(start - POINT_SECONDS / 2, 0.0), start + POINT_SECONDS / 2
    return Example(file, annotation.label, start, end, annotation.band, annotation.group)


def _nearest(source: Path, files: list[Path]) -> list[Path]:
    """Those beside `source`, or else those whose folders have most names in common with its."""
    if len(files) < 2:
        return files
    folder = _plain(source.absolute()).parent
    closeness = [(f.parent == folder, len({*f.parent.parts} & {*folder.parts})) for f in files]
    best = max(closeness)
    return [file for file, own in zip(files, closeness, strict=True) if own == best]


def _plain(path: Path) -> Path:
    return Path(os.path.normpath(path))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _parts(path: str) -> tuple[str, ...]:
    return tuple(part for part in re.split(r"[\\/]", _folded(path)) if part not in {"", "."})


def _shared_end(some: Sequence[str], others: Sequence[str]) -> int:
    pairs = zip(reversed(some), reversed(others), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
