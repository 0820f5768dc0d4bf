"""Running a function over the audio of many examples."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from archesong.datasets.examples import Example
from archesong.errors import BadFileError
from archesong.progress import Progress, silent
from archesong.sound.clip import Clip
from archesong.sound.decoding import read_audio
from archesong.threads import map_threads

Result = TypeVar("Result")

# Neighbours are decoded together. The limits keep memory flat and give every core a share.
_RUN_SECONDS, _RUN_EXAMPLES, _GAP_SECONDS = 60.0, 128, 5.0


def map_clips(
    function: Callable[[Clip], Result],
    examples: Iterable[Example],
    margin: float = 0.0,
    progress: Progress = silent,
) -> list[Result | BadFileError]:
    """`function` of each example's clip, in order, on all cores.

    An example that cannot be read, or for which `function` raises `BadFileError`, has the error
    in its place and costs no other example.
    """
    todo = list(examples)
    results: list[Any] = [None] * len(todo)
    finished = count(1)

    def work(run: list[int]) -> None:
        read = _reader([todo[index] for index in run], margin)
        for index in run:
            try:
                results[index] = function(read(todo[index]))
            except BadFileError as error:
                # A new error, because the traceback of this one holds on to the audio.
                results[index] = BadFileError(error.file, error.cause)
            progress(next(finished) / len(todo), "Reading the recordings")

    map_threads(work, _runs(todo, margin))
    return results


def _reader(run: list[Example], margin: float) -> Callable[[Example], Clip]:
    """A way to get the clips of neighbouring examples from one read."""
    if len(run) == 1:
        return lambda example: example.read(margin)
    start, end = run[0].span(margin)[0], max(example.span(margin)[1] for example in run)
    try:
        samples, rate = read_audio(run[0].file, start, end)
    except BadFileError:
        # The fault may lie in one example's part alone.
        return lambda example: example.read(margin)
    return lambda example: example.cut(samples, rate, start, margin)


def _runs(examples: Sequence[Example], margin: float) -> Iterator[list[int]]:
    """The indices of examples that lie close together in one file, in order of time."""
    by_file: dict[Path, list[tuple[float, float, int]]] = defaultdict(list)
    for index, example in enumerate(examples):
        if example.fault:
            yield [index]
        else:
            by_file[example.file].append((*example.span(margin), index))
    for spans in by_file.values():
        run: list[int] = []
        run_start = run_end = 0.0
        for start, end, index in sorted(spans):
            apart = start > run_end + _GAP_SECONDS or end > max(run_start + _RUN_SECONDS, run_end)
            if run and (apart or len(run) == _RUN_EXAMPLES):
                yield run
                run = []
            if not run:
                run_start, run_end = start, end
            run.append(index)
            run_end = max(run_end, end)
        yield run
