"""The folder in which one user's datasets, models and results are kept."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

from archesong import __version__
from archesong.errors import ArchesongError, BadFileError
from archesong.samples import SAMPLE_CALLS
from archesong.workspace.jobs import Jobs
from archesong.workspace.records import read_record, write_record
from archesong.workspace.shelf import Entry, Shelf

SAMPLE_DATASET = Entry(
    "datasets", "sample", "Sample calls (synthetic)", SAMPLE_CALLS, read_only=True
)


class Workspace:
    """Shelves of stored things, and the jobs that make them.

    Parameters
    ----------
    commons : where work that is the same for everybody is done and kept, such as the sample
        model. A visitor's is the classroom's; the owner's is the workspace itself.
    published : a dataset that is offered read-only
    max_bytes : how much may be stored; the disk's room if None
    """

    def __init__(
        self,
        folder: Path,
        *,
        jobs: Jobs | None = None,
        commons: "Workspace | None" = None,
        published: Entry | None = None,
        max_bytes: int | None = None,
    ) -> None:
        self.folder, self.max_bytes = folder, max_bytes
        self.jobs = jobs or Jobs()
        self.commons: Workspace = commons or self
        sample_folder = self.commons.folder / "cache" / f"sample-model-{__version__}"
        self.sample_model = Entry(
            "models", "sample", "Sample model (synthetic)", sample_folder, read_only=True
        )
        offered = (published, SAMPLE_DATASET) if published else (SAMPLE_DATASET,)
        self.datasets = Shelf(folder / "datasets", offered)
        self.models = Shelf(folder / "models", (self.sample_model,))
        sample_comparison = Entry(
            "evaluations",
            "sample",
            f"Methods: {SAMPLE_DATASET.name}",
            self.commons.folder / "cache" / f"sample-comparison-{__version__}",
            read_only=True,
        )
        self.evaluations = Shelf(folder / "evaluations", (sample_comparison,))
        self.scans = Shelf(folder / "scans")

    @property
    def is_visitor(self) -> bool:
        """Whether this is a classroom visitor's, who may not name the server's folders."""
        return self.commons is not self

    def shelf(self, kind: str) -> Shelf:
        known = {"datasets": self.datasets, "models": self.models, "evaluations": self.evaluations}
        return known.get(kind) or Shelf(self.folder / kind)

    def local_path(self, typed: str) -> Path:
        """The file or folder that the user named. Every typed path must come through here."""
        if self.is_visitor:
            raise ArchesongError("Folders on the server are closed to visitors. Upload instead.")
        # Windows' "Copy as path" adds the quotes.
        text = typed.strip().strip('"')
        with suppress(OSError, ValueError, RuntimeError):
            if text:
                return Path(text).expanduser().resolve(strict=True)
        raise ArchesongError(f"There is no folder or file at “{text}”.")

    def room(self) -> int | None:
        """How many more bytes may be stored, or None if only the disk limits it."""
        return None if self.max_bytes is None else self.max_bytes - folder_bytes(self.folder)

    def require_room(self, n_bytes: int = 0) -> None:
        if (room := self.room()) is not None and n_bytes > room:
            raise ArchesongError(
                f"A visitor may keep {(self.max_bytes or 0) / 1e6:.0f} MB. "
                "Bring less, or delete something on the Workspace page."
            )

    def last_used(self, kind: str) -> str | None:
        """The key of the entry with which a new tab opens."""
        with suppress(BadFileError):
            return read_record(self.folder / kind / ".current.json", "choice").get("key")
        return None

    def remember(self, entry: Entry) -> None:
        # On a full disk the user must still be able to choose things, if only to delete them.
        with suppress(BadFileError):
            write_record(self.folder / entry.kind / ".current.json", "choice", {"key": entry.key})


def own_workspace() -> Workspace:
    """The workspace at ARCHESONG_WORKSPACE, or else in the user's data folder."""
    named = os.environ.get("ARCHESONG_WORKSPACE")
    folder = Path(named).expanduser() if named else user_data_path("Archesong", appauthor=False)
    return _workspace_at(folder.resolve())


# One object a folder, so that every tab sees the same jobs.
_workspace_at = cache(Workspace)


def folder_bytes(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            # A job may have renamed it since it was listed.
            with suppress(FileNotFoundError):
                total += Path(parent, name).stat().st_size
    return total
