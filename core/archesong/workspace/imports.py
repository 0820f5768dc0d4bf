"""Bringing recordings into a workspace. An import that fails or is cancelled leaves nothing."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from archesong.datasets import (
    Dataset,
    LabelColumnError,
    NoExamplesError,
    Skipped,
    load_dataset,
    safe_relative_path,
    unpack_zip,
)
from archesong.datasets.archives import MAX_UNPACKED_BYTES
from archesong.errors import BadFileError
from archesong.progress import Progress, silent, stage
from archesong.workspace.datasets import keep_draft
from archesong.workspace.shelf import Entry
from archesong.workspace.uploads import (
    Upload,
    check_limits,
    new_upload_folder,
    save_upload,
    shown_name,
    unused,
)
from archesong.workspace.workspace import Workspace


def import_path(
    workspace: Workspace,
    typed: str,
    target: str | Entry,
    *,
    label: str = "",
    label_column: str | None = None,
    progress: Progress = silent,
) -> Entry:
    """Import a folder, a table or a zip on this computer. Only a zip's audio is copied.

    `target` is the name of a new dataset, or a dataset to add to. A `label` goes on every example.
    """
    path = workspace.local_path(typed)
    with workspace.datasets.draft() as draft:
        if _is_zip(path):
            folder = new_upload_folder(draft)
            skipped = _unpack(workspace, path, folder, stage(progress, 0, 0.5))
            dataset = _load_copy(folder, skipped, label_column, stage(progress, 0.5, 1))
        else:
            dataset = load_dataset(path, label_column=label_column, progress=progress)
        return keep_draft(workspace, draft, _labelled(dataset, label), target)


def import_uploads(
    workspace: Workspace,
    uploads: Sequence[Upload],
    target: str | Entry,
    *,
    label: str = "",
    label_column: str | None = None,
    progress: Progress = silent,
) -> Entry:
    """As `import_path`, for recordings, tables, annotations and zips from a browser."""
    check_limits(workspace, uploads)
    skipped = []
    with workspace.datasets.draft() as draft:
        folder = new_upload_folder(draft)
        for number, upload in enumerate(uploads):
            copying = stage(progress, number / len(uploads) / 2, (number + 1) / len(uploads) / 2)
            copying(0, "Copying the files")
            try:
                safe_relative_path(upload.name)
            except BadFileError as error:
                skipped.append(Skipped(upload.name, error.cause))
                continue
            file = save_upload(folder, upload)
            if _is_zip(file):
                skipped += _unpack(workspace, file, file.parent, copying)
                file.unlink()
        dataset = _load_copy(folder, skipped, label_column, stage(progress, 0.5, 1))
        return keep_draft(workspace, draft, _labelled(dataset, label), target)


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def _unpack(workspace: Workspace, file: Path, parent: Path, progress: Progress) -> list[Skipped]:
    """Unpack into a folder of the zip's name, so that frogs.zip can stand for a class."""
    room = workspace.room()
    limit = MAX_UNPACKED_BYTES if room is None else max(room, 0)
    try:
        unpacked, skipped = unpack_zip(file, parent, max_bytes=limit, progress=progress)
    except BadFileError as error:
        return [Skipped(shown_name(file), error.cause)]
    if not unpacked.exists():
        return skipped or [Skipped(shown_name(file), "is empty")]
    # Zipping a folder puts that folder inside, which would then be named twice.
    inner = unpacked / safe_relative_path(file.stem)
    content = inner if list(unpacked.iterdir()) == [inner] and inner.is_dir() else unpacked
    content.rename(unused(parent / inner.name))
    shutil.rmtree(unpacked, ignore_errors=True)
    return skipped


def _load_copy(
    folder: Path, skipped: Sequence[Skipped], label_column: str | None, progress: Progress
) -> Dataset:
    """The examples of an upload. Its tables reach nothing else; messages use the sender's names."""
    folder.mkdir(exist_ok=True)
    try:
        dataset = load_dataset(folder, label_column=label_column, confined=True, progress=progress)
    except NoExamplesError as error:
        raise NoExamplesError(Path("The upload"), [*skipped, *error.skipped]) from error
    except LabelColumnError as error:
        error.file = shown_name(Path(error.file))
        raise
    return replace(dataset, skipped=(*skipped, *dataset.skipped))


def _labelled(dataset: Dataset, label: str) -> Dataset:
    if not label.strip():
        return dataset
    return replace(dataset, examples=tuple(replace(e, label=label) for e in dataset.examples))
