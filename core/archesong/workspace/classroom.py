"""Private, temporary workspaces for the visitors of a server that others can reach."""

import hashlib
import ipaddress
import os
import shutil
import threading
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from archesong.errors import ArchesongError
from archesong.workspace.jobs import Jobs
from archesong.workspace.shelf import Entry
from archesong.workspace.workspace import Workspace

MAX_VISITORS = 500
VISITOR_BYTES = 300_000_000
VISITOR_JOBS = 3
IDLE_SECONDS = 12 * 3600


class Classroom:
    """One workspace a visitor, all removed when the server stops.

    A visitor's jobs run one at a time on one thread, and the room runs about one job a core.
    """

    def __init__(self, published: Path | None = None) -> None:
        self._temporary = TemporaryDirectory(prefix="archesong-", ignore_cleanup_errors=True)
        self._folder = Path(self._temporary.name).resolve()
        shared_jobs = Jobs(threads=1, max_running=64, turns=[threading.Semaphore(2)])
        self._commons = Workspace(self._folder / "commons", jobs=shared_jobs)
        self._published = _published_entry(published) if published else None
        self._cores = threading.Semaphore(max(2, os.cpu_count() or 1))
        self._visitors: dict[str, tuple[Workspace, float]] = {}
        self._lock = threading.Lock()

    def workspace(self, token: str) -> Workspace:
        """The workspace of whoever holds the secret `token`."""
        # Folder names appear in messages, which people show to each other; tokens must not.
        key = hashlib.sha256(token.encode()).hexdigest()[:16]
        with self._lock:
            workspace = self._visitors[key][0] if key in self._visitors else self._admit(key)
            self._visitors[key] = workspace, time.monotonic()
        return workspace

    def _admit(self, key: str) -> Workspace:
        for other, (workspace, seen) in list(self._visitors.items()):
            busy = any(job.running for job in workspace.jobs)
            if time.monotonic() - seen > IDLE_SECONDS and not busy:
                del self._visitors[other]
                shutil.rmtree(workspace.folder, ignore_errors=True)
        if len(self._visitors) >= MAX_VISITORS:
            raise ArchesongError(f"This classroom is full: it holds {MAX_VISITORS} visitors.")
        turns = (threading.Semaphore(1), self._cores)
        return Workspace(
            self._folder / key,
            jobs=Jobs(threads=1, max_running=VISITOR_JOBS, turns=turns),
            commons=self._commons,
            published=self._published,
            max_bytes=VISITOR_BYTES,
        )


def _published_entry(path: Path) -> Entry:
    path = path.expanduser().resolve()
    return Entry("datasets", "published", f"{path.stem} (published)", path, read_only=True)


def is_loopback(host: str | None) -> bool:
    """Whether only this computer can use the address. No address means every interface."""
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
