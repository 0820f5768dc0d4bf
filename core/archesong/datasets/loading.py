"""From what a user names to examples."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from archesong.datasets.archives import MAX_UNPACKED_BYTES, unpack_zip
from archesong.datasets.dataset import Dataset, Entry, Skipped
from archesong.datasets.examples import Example, past_the_end
from archesong.datasets.folders import read_folder
from archesong.datasets.formats import LABEL_SUFFIXES, read_annotations
from archesong.datasets.locating import Locator
from archesong.errors import BadFileError
from archesong.progress import Progress, silent, stage
from archesong.sound.decoding import (
    AudioInfo,
    audio_info,
    find_recordings,
    is_recording,
    read_limit,
    too_long,
)


class NoExamplesError(BadFileError):
    """A source with nothing usable in it. `skipped` has every reason; the message, the first."""

    def __init__(self, file: Path, skipped: Iterable[Skipped]) -> None:
        self.skipped = tuple(skipped)
        causes = "; ".join(f"{item.file}: {item.cause}" for item in self.skipped[:3])
        more = f"; and {len(self.skipped) - 3:,} more" if len(self.skipped) > 3 else ""
        cause = f"holds no usable example ({causes}{more})" if causes else "holds no recordings"
        super().__init__(file, cause)


def load_dataset(
    path: str | os.PathLike[str],
    *,
    label_column: str | None = None,
    confined: bool = False,
    unpack_to: Path | None = None,
    max_unpacked_bytes: int = MAX_UNPACKED_BYTES,
    progress: Progress = silent,
) -> Dataset:
    """The examples of a folder, a zip, a table or an annotation file.

    Only the recordings' headers are read. What cannot be used is listed in `skipped`.

    Parameters
    ----------
    label_column : the column or tier of the labels. Where it is needed, `LabelColumnError` is
        raised with the candidates.
    confined : let no table name a recording outside `path`'s folder. Set it for uploads; a zip
        is always confined.
    unpack_to : the folder under which a zip is unpacked; by default the user's cache
    max_unpacked_bytes : the most that a zip may unpack to
    """
    path = root = Path(os.path.normpath(Path(path).expanduser().absolute()))
    name = path.name if path.is_dir() else path.stem
    skipped: list[Skipped] = []
    if path.suffix.lower() == ".zip" and not path.is_dir():
        unpacking, progress = stage(progress, 0, 0.7), stage(progress, 0.7, 1)
        root, skipped = unpack_zip(
            path, unpack_to, max_bytes=max_unpacked_bytes, progress=unpacking
        )
        entries = read_folder(root, label_column, confined=True, progress=stage(progress, 0, 0.3))
    elif path.is_dir():
        reading = stage(progress, 0, 0.3)
        entries = read_folder(root, label_column, confined=confined, progress=reading)
    else:
        root, entries = path.parent, _read_file(path, label_column, confined)
    entries = _checked(entries, stage(progress, 0.3, 1))
    faults = dict.fromkeys((e.file, e.fault) for e, _ in entries if e.fault)
    skipped += [Skipped(short_name(file, root), fault) for file, fault in faults]
    usable = [(example, sides) for example, sides in entries if not example.fault]
    if not usable:
        raise NoExamplesError(path, skipped)
    return Dataset.from_entries(usable, name, skipped)


def load_inputs(paths: Iterable[str | os.PathLike[str]]) -> list[Example]:
    """The examples to classify, from recordings, folders and tables, in the order given.

    No audio is opened and nothing is dropped: an input that makes no sense, such as a missing
    file or a faulty row, is an example whose reading raises the cause.
    """
    examples = []
    for path in map(Path, paths):
        if path.is_dir():
            found = [Example(file) for file in find_recordings(path)]
        elif path.suffix.lower() in LABEL_SUFFIXES:
            try:
                rows = read_annotations(path, need_labels=False)
                found = Locator(path.parent, confined=False).examples(path, rows)
            except BadFileError as error:
                found = [Example(path, fault=error.cause)]
        else:
            found = [Example(path)]
        examples += found or [Example(path, fault="holds no recordings")]
    return examples


def short_name(file: Path, folder: Path) -> str:
    """The path from `folder` if the file lies under it, or else the whole path."""
    with suppress(ValueError):
        return file.relative_to(folder).as_posix()
    return file.as_posix()


def _read_file(path: Path, label_column: str | None, confined: bool) -> list[Entry]:
    if is_recording(path):
        return [(Example(path), {})]
    if path.suffix.lower() in {".xls", ".ods", ".numbers"}:
        raise BadFileError(path, "is in a format that is not read: save it as xlsx or CSV")
    rows = read_annotations(path, label_column)
    examples = Locator(path.parent, confined=confined).examples(path, rows)
    return [(example, row.splits) for example, row in zip(examples, rows, strict=True)]


def _checked(entries: list[Entry], progress: Progress) -> list[Entry]:
    """The entries, with a fault on each that its recording's header rules out."""
    files = dict.fromkeys(example.file for example, _ in entries if not example.fault)
    headers: dict[Path, AudioInfo | str] = {}
    for number, file in enumerate(files, 1):
        try:
            headers[file] = audio_info(file)
        except BadFileError as error:
            headers[file] = error.cause
        progress(number / len(files), "Checking the recordings")
    return [
        (replace(example, fault=fault), sides)
        if not example.fault and (fault := _fault(example, headers[example.file]))
        else (example, sides)
        for example, sides in entries
    ]


def _fault(example: Example, header: AudioInfo | str) -> str | None:
    if isinstance(header, str):
        return header
    start, end = example.span()
    if start >= header.duration:
        return past_the_end(start)
    # An unlabelled recording may be of any length: it is there to have its calls marked.
    samples = (min(end, header.duration) - start) * header.rate
    if example.label and samples > read_limit(header.rate):
        return too_long(header.rate)
    return None
