"""Deleting an entry without taking away recordings that other entries read."""

from contextlib import suppress
from pathlib import Path

from archesong.errors import ArchesongError, BadFileError
from archesong.workspace.datasets import open_dataset
from archesong.workspace.scans import open_scan
from archesong.workspace.shelf import Entry
from archesong.workspace.workspace import Workspace


def require_unused(workspace: Workspace, entry: Entry) -> None:
    """Raise if a dataset or a scan reads recordings that were uploaded to `entry`.

    A copy, a retrained dataset and a repeated scan all do.
    """
    readers = [
        f"the {other.kind.removesuffix('s')} “{other.name}”"
        for other in (*workspace.datasets.entries(), *workspace.scans.entries())
        if other.folder != entry.folder
        and not other.read_only
        and any(path.is_relative_to(entry.folder) for path in _recordings(other))
    ]
    if readers:
        raise ArchesongError(
            f"“{entry.name}” cannot be deleted yet. Recordings that were uploaded to it are also "
            f"used by {' and '.join(readers)}. Delete {'those' if readers[1:] else 'that'} first."
        )


def delete_entry(workspace: Workspace, entry: Entry) -> None:
    require_unused(workspace, entry)
    workspace.shelf(entry.kind).delete(entry)


def _recordings(entry: Entry) -> set[Path]:
    # One that cannot be opened must not keep everything else from being deleted.
    with suppress(BadFileError):
        if entry.kind == "scans":
            return set(open_scan(entry).inputs)
        return {example.file for example in open_dataset(entry).examples}
    return set()
