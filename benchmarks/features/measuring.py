"""Wall time, CPU time and peak memory of a step."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.features.inputs import Inputs

_LOOK_EVERY_SECONDS = 0.02


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


class Meter:
    """The cost of each feature, in the order in which they ran."""

    def __init__(self) -> None:
        self.costs: dict[str, Cost] = {}
        self.watched = psutil.Process()
        """Whose resident memory counts."""

    @contextmanager
    def __call__(self, feature: str) -> Iterator[None]:
        done, sizes = threading.Event(), [0]

        def look() -> None:
            with suppress(psutil.NoSuchProcess):
                sizes.append(self.watched.memory_info().rss)

        def watch() -> None:
            while not done.wait(_LOOK_EVERY_SECONDS):
                look()

        threading.Thread(target=watch, daemon=True).start()
        began, cpu_began = time.perf_counter(), _cpu_seconds()
        try:
            yield
        finally:
            done.set()
        seconds, cpu_seconds = time.perf_counter() - began, _cpu_seconds() - cpu_began
        look()
        self.costs[feature] = Cost(seconds, cpu_seconds, max(sizes) / 1e6)


def costs_of(route: str, inputs: Inputs, folder: Path) -> dict[str, Cost]:
    """Run the module `route`. Only that one is imported, so the others add nothing to memory."""
    meter = Meter()
    import_module(f"{__package__}.{route}").run(inputs, folder, meter)
    return meter.costs


def _cpu_seconds() -> float:
    """Of this process and of the commands that it has waited for."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
