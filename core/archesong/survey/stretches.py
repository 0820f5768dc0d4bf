"""Short stretches spread over long recordings, for searches that need not hear everything."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from archesong.datasets import Example
from archesong.errors import ArchesongError, BadFileError
from archesong.sound.decoding import audio_info

_STRETCH_SECONDS = 30.0


def spread_stretches(parts: Iterable[Example], hours: float) -> list[Example]:
    """Recordings, or parts of them, cut into stretches; if they last over `hours`, a sample.

    Recordings that cannot be read are passed over.
    """
    spans = []
    for part in parts:
        with suppress(BadFileError):
            start, end = part.span()
            if start < (end := min(end, audio_info(part.file).duration)):
                spans.append((part, start, end))
    if not spans:
        raise ArchesongError("None of these recordings can be read. Is their disk plugged in?")
    lengths = np.array([end - start for _, start, end in spans])
    counts = np.ceil(lengths / _STRETCH_SECONDS).astype(int)
    ends = np.cumsum(counts)
    wanted = int(np.ceil(ends[-1] * min(hours * 3600 / lengths.sum(), 1)))
    # Not at even steps, which could fall in with a recorder's schedule and hear one hour only.
    drawn = np.sort(np.random.default_rng(0).choice(ends[-1], wanted, replace=False))
    stretches = []
    for number, owner in zip(drawn, np.searchsorted(ends, drawn, side="right"), strict=True):
        part, start, _ = spans[owner]
        length = float(lengths[owner] / counts[owner])
        start += int(number - ends[owner] + counts[owner]) * length
        stretches.append(replace(part, label=None, start=start, end=start + length, band=None))
    return stretches


def overlaps_any(examples: Iterable[Example], margin: float = 0.0) -> Callable[[Example], bool]:
    """A test of whether a sound comes within `margin` seconds of one of `examples`."""
    spans: dict[Path, list[tuple[float, float]]] = defaultdict(list)
    for example in examples:
        spans[example.file].append(example.span(margin))

    def overlaps(sound: Example) -> bool:
        start, end = sound.span()
        return any(first < end and start < last for first, last in spans.get(sound.file, ()))

    return overlaps
