"""Long work on background threads, so that it outlives the page that asked for it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import Any, Generic, Literal, TypeVar

from archesong.errors import ArchesongError, Cancelled
from archesong.preloading import import_engine
from archesong.progress import Progress

Result = TypeVar("Result")
State = Literal["running", "done", "failed", "cancelled"]

FINISHED_JOBS_KEPT = 32

_log = logging.getLogger(__name__)


class Job(Generic[Result]):
    """One piece of work: how far it is, and then its `result` or its `error`."""

    def __init__(self, name: str, title: str) -> None:
        self.name, self.title = name, title
        self.state: State = "running"
        self.fraction, self.message = 0.0, "Waiting for its turn"
        self.result: Result | None = None
        self.error: ArchesongError | None = None
        self.started = time.monotonic()
        self._cancelled, self._finished = threading.Event(), threading.Event()
        self._unclaimed = threading.Lock()

    @property
    def running(self) -> bool:
        return self.state == "running"

    @property
    def cancelling(self) -> bool:
        return self.running and self._cancelled.is_set()

    def cancel(self) -> None:
        """Stop the work at its next report of progress."""
        self._cancelled.set()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job ended within `seconds`."""
        return self._finished.wait(seconds)

    def claim(self) -> bool:
        """True for the first caller only, so that one tab acts on the result, once."""
        return self._unclaimed.acquire(blocking=False)

    def _report(self, fraction: float, message: str) -> None:
        if self._cancelled.is_set():
            raise Cancelled("Cancelled.")
        self.fraction, self.message = min(max(fraction, 0.0), 1.0), message or self.message

    def _run(
        self,
        work: Callable[[Progress], Result],
        turns: Sequence[threading.Semaphore],
        threads: int | None,
    ) -> None:
        try:
            with ExitStack() as held:
                for turn in turns:
                    while not turn.acquire(timeout=0.1):
                        self._report(0.0, "")
                    held.callback(turn.release)
                self._report(0.0, "Starting")
                import_engine()
                with thread_limit(threads):
                    self.result = work(self._report)
            self.fraction, self.state = 1.0, "done"
        except Cancelled:
            self.state = "cancelled"
        except ArchesongError as error:
            # Its traceback would keep the work's uploads and arrays in memory.
            error.__cause__ = error.__context__ = None
            self.error, self.state = error.with_traceback(None), "failed"
        except Exception as error:
            _log.exception("The job %r failed", self.name)
            self.error = ArchesongError(
                f"Something unexpected went wrong ({type(error).__name__}). "
                "The details are in the window where Archesong was started."
            )
            self.state = "failed"
        finally:
            self._finished.set()


class Jobs:
    """The jobs of one workspace, by name.

    Parameters
    ----------
    threads : how many threads a job may use; all the cores if None
    max_running : how many jobs may be unfinished, those that wait included
    turns : semaphores that a job must hold while it works
    """

    def __init__(
        self,
        *,
        threads: int | None = None,
        max_running: int = 16,
        turns: Sequence[threading.Semaphore] = (),
    ) -> None:
        self.threads, self._max_running, self._turns = threads, max_running, turns
        self._jobs: dict[str, Job[Any]] = {}
        self._lock = threading.Lock()

    def __iter__(self) -> Iterator[Job[Any]]:
        with self._lock:
            return iter(list(self._jobs.values()))

    def get(self, name: str) -> Job[Any] | None:
        return self._jobs.get(name)

    def start(self, name: str, work: Callable[[Progress], Result], title: str = "") -> Job[Result]:
        """Run `work(progress)`. If a job of this name is still running, return that one."""
        with self._lock:
            if (job := self._jobs.get(name)) and job.running:
                return job
            finished = [other.name for other in self._jobs.values() if not other.running]
            if len(self._jobs) - len(finished) >= self._max_running:
                raise ArchesongError(
                    f"{self._max_running} jobs are running already. Wait for one to finish, "
                    "or cancel one on the Workspace page."
                )
            for old in {name, *finished[:-FINISHED_JOBS_KEPT]}:
                self._jobs.pop(old, None)
            job = self._jobs[name] = Job(name, title or name)
        arguments = (work, self._turns, self.threads)
        threading.Thread(target=job._run, args=arguments, name="job", daemon=True).start()
        return job

    def forget(self, name: str) -> None:
        """Drop a finished job and its result."""
        with self._lock:
            if (job := self._jobs.get(name)) and not job.running:
                del self._jobs[name]


def thread_limit(threads: int | None) -> AbstractContextManager[None]:
    """`limit_threads`, which loads joblib and numpy only where there is a limit."""
    if threads is None:
        return nullcontext()
    from archesong.threads import limit_threads

    return limit_threads(threads)
