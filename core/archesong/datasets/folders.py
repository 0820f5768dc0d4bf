"""A folder: class folders, recordings with annotation files, or both."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from archesong.datasets.dataset import Entry
from archesong.datasets.examples import Example
from archesong.datasets.formats import LABEL_SUFFIXES, read_annotations
from archesong.datasets.formats.annotation import LabelColumnError, NotLabelsError
from archesong.datasets.locating import Locator
from archesong.errors import BadFileError
from archesong.progress import Progress
from archesong.sound.decoding import is_recording, walk_files

MAX_FILES = 200_000

_SIDES = {"train": "train", "test": "test", "val": "", "valid": "", "validation": ""}
# Recorders' own formats, which must not vanish from a class without a word.
_UNSUPPORTED = {".wac", ".w4v", ".zc", ".sud", ".raw"}
_ANSWERS_HEADER = b"file,start,end,label,confidence"


def read_folder(
    root: Path, label_column: str | None, *, confined: bool, progress: Progress
) -> list[Entry]:
    """What a folder holds. Where an annotation names a recording, it overrules the folder."""
    files = sorted(islice(walk_files(root), MAX_FILES + 1), key=lambda file: file.parts)
    if len(files) > MAX_FILES:
        raise BadFileError(root, f"holds more than {MAX_FILES:,} files")
    by_folder = _by_folder(root, [file for file in files if is_recording(file)])
    locator = Locator(root, confined=confined, files=files)
    sources = [file for file in files if file.suffix.lower() in LABEL_SUFFIXES]
    readings, questions = [], []
    for number, source in enumerate(sources):
        progress(number / len(sources), "Reading the labels")
        try:
            readings.append(_read_source(source, label_column, locator))
        except LabelColumnError as error:
            questions.append(error)
            readings.append([_faulty(source, error.cause)])
    labels = {e.label.casefold() for reading in readings for e, _ in reading if e.label}
    classes = {e.label.casefold() for e, _ in by_folder.values() if e.label}
    for question in questions:
        # Beside labels that are evident, a table about the recordings in general is no question.
        about_one = locator.companions(Path(question.file))
        answered = labels or len(classes) > 1
        if not labels if label_column is not None else about_one or not answered:
            raise question
    if labels and not labels & classes:
        # The labels come from annotations, so the folders are sites or days, not classes.
        by_folder = {file: (Example(file), sides) for file, (_, sides) in by_folder.items()}
    entries = _merged(readings, by_folder)
    unsupported = [file for file in files if file.suffix.lower() in _UNSUPPORTED]
    return entries + [
        _faulty(file, "is in a recorder's own format: convert it to WAV") for file in unsupported
    ]


def _faulty(file: Path, fault: str) -> Entry:
    return Example(file, fault=fault), {}


def _read_source(source: Path, label_column: str | None, locator: Locator) -> list[Entry]:
    try:
        annotations = read_annotations(source, label_column)
    except LabelColumnError:
        raise
    except BadFileError as error:
        # A text that is not named after a recording is somebody's notes.
        notes = isinstance(error, NotLabelsError) and source.suffix.lower() == ".txt"
        return [] if notes and not locator.companions(source) else [_faulty(source, error.cause)]
    with source.open("rb") as file:
        if file.read(len(_ANSWERS_HEADER)) == _ANSWERS_HEADER:
            return [_faulty(source, "holds a model's answers: load it alone to learn from them")]
    if not annotations:
        return [_faulty(source, "marks nothing")]
    examples = locator.examples(source, annotations)
    return [(e, annotation.splits) for e, annotation in zip(examples, annotations, strict=True)]


def _merged(readings: list[list[Entry]], by_folder: dict[Path, Entry]) -> list[Entry]:
    """The annotated examples, each from one source, then the recordings that none of them names."""
    entries: list[Entry] = []
    seen: set[tuple[object, ...]] = set()
    for reading in readings:
        if not any(example.label for example, _ in reading):
            reading = [_with_folder_label(entry, by_folder) for entry in reading]
        keys = [(e.file, e.label, e.start, e.end, e.fault) for e, _ in reading]
        entries += [entry for entry, key in zip(reading, keys, strict=True) if key not in seen]
        seen.update(keys)
    named = {example.file for example, _ in entries}
    return entries + [entry for file, entry in by_folder.items() if file not in named]


def _with_folder_label(entry: Entry, by_folder: dict[Path, Entry]) -> Entry:
    example, sides = entry
    if example.file not in by_folder:
        return entry
    whole, folder_sides = by_folder[example.file]
    return replace(example, label=whole.label), sides or folder_sides


def _by_folder(root: Path, recordings: Sequence[Path]) -> dict[Path, Entry]:
    """Each recording as an example of the class folder that it lies in, at any depth."""
    folders = [file.parts[len(root.parts) : -1] for file in recordings]
    while _is_wrapper(folders):
        folders = [parts[1:] for parts in folders]
    is_split = all(len(parts) > 1 and parts[0].casefold() in _SIDES for parts in folders)
    return {
        file: (Example(file, parts[1]), {"split": _SIDES[parts[0].casefold()]})
        if is_split
        else (Example(file, parts[0] if parts else None), {})
        for file, parts in zip(recordings, folders, strict=True)
    }


def _is_wrapper(folders: list[tuple[str, ...]]) -> bool:
    """Whether one folder holds everything, and holds it in class folders."""
    if not all(folders) or len({parts[0] for parts in folders}) != 1:
        return False
    inner = {parts[1:2] for parts in folders}
    return () not in inner or len(inner) > 2
