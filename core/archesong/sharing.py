"""Fitted stages that several methods have in common, computed once."""

import inspect
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_WITHOUT_EFFECT = ("progress", "store")


@dataclass
class SharedStages:
    """The result of each stage and the seconds that it took."""

    results: dict[str, tuple[Any, float]] = field(default_factory=dict)
    saved_seconds: float = 0.0
    """How much longer the work so far would have taken with nothing shared."""


_current: ContextVar[SharedStages | None] = ContextVar("shared_stages", default=None)


@contextmanager
def sharing(stages: SharedStages) -> Iterator[None]:
    """Inside this block, on this thread, shared stages keep their results in `stages`."""
    token = _current.set(stages)
    try:
        yield
    finally:
        _current.reset(token)


def shared_stage(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Under `sharing`, run `function` once for equal arguments. Nobody may change its result."""
    signature = inspect.signature(function)

    @wraps(function)
    def once(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if (stages := _current.get()) is None:
            return function(*args, **kwargs)
        import joblib

        began = time.perf_counter()
        given = signature.bind(*args, **kwargs)
        given.apply_defaults()
        inputs = [value for name, value in given.arguments.items() if name not in _WITHOUT_EFFECT]
        key = joblib.hash((function.__module__, function.__qualname__, inputs))
        if key in stages.results:
            result, seconds = stages.results[key]
            stages.saved_seconds += seconds - (time.perf_counter() - began)
            return result
        started, saved_before = time.perf_counter(), stages.saved_seconds
        result = function(*args, **kwargs)
        saved_inside = stages.saved_seconds - saved_before
        stages.results[key] = result, time.perf_counter() - started + saved_inside
        stages.saved_seconds -= started - began
        return result

    return once
