"""The one callback through which long work reports, and through which it is cancelled."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the fraction done (0 to 1) and what is being done. Raise `Cancelled` to stop.

It may be called from worker threads.
"""


def silent(fraction: float, message: str) -> None:
    """The callback of a caller who does not listen."""


def stage(progress: Progress, start: float, end: float, message: str | None = None) -> Progress:
    """A callback for one part of the work, which fills `start` to `end` of the whole."""

    def report(fraction: float, own_message: str) -> None:
        progress(start + fraction * (end - start), message or own_message)

    return report
