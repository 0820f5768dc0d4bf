"""Work on all cores, with results that do not depend on how many there are.

Work is cut into pieces whose size depends on the data alone. Each piece runs a `nogil` kernel or
single-threaded BLAS, so its arithmetic is the same on any machine. numba's own `parallel=True` is
not used: it aborts the process when two threads enter it on some platforms.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import count
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from archesong.progress import Progress, silent

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)
_core_count = cache(cpu_count)


def thread_count() -> int:
    """How many threads the work started from here may use."""
    return _thread_limit.get() or _core_count()


@contextmanager
def limit_threads(n_threads: int) -> Iterator[None]:
    """Use `n_threads` threads for the work started inside this block."""
    token = _thread_limit.set(n_threads)
    try:
        yield
    finally:
        _thread_limit.reset(token)


class _SingleThreadedBlas:
    """BLAS's thread count belongs to the process, so the last user to leave restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(_blas_libraries().limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


single_threaded_blas = _SingleThreadedBlas()


@cache
def _blas_libraries() -> ThreadpoolController:
    # The controller sees only libraries that are loaded, and scipy brings a BLAS of its own.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()


@cache
def _pool() -> ThreadPoolExecutor:
    # Threads start on demand; the room lets several jobs run side by side.
    return ThreadPoolExecutor(8 * _core_count(), thread_name_prefix="archesong")


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length` items."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def map_threads(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    progress: Progress = silent,
    message: str = "",
) -> list[Result]:
    """`function` of each item, in order. A call from inside `function` runs on its own thread."""
    todo = list(items)
    results: list[Any] = [None] * len(todo)
    tickets, finished, failed = count(), count(1), threading.Event()
    n_threads = min(thread_count(), len(todo))
    # A lone item keeps the cores for its own pieces.
    threads_inside = 1 if n_threads > 1 else thread_count()

    def work() -> None:
        try:
            with limit_threads(threads_inside):
                while (index := next(tickets)) < len(todo) and not failed.is_set():
                    results[index] = function(todo[index])
                    progress(next(finished) / len(todo), message)
        except BaseException:
            failed.set()
            raise

    with single_threaded_blas:
        helpers = [_pool().submit(work) for _ in range(n_threads - 1)]
        try:
            work()
        finally:
            errors = [helper.exception() for helper in helpers if not helper.cancel()]
    for error in filter(None, errors):
        raise error
    return results
