"""From the cells that stand above the noise to boxes in time and frequency.

`heard` and `clear` are (frames, channels): a call needs clear cells, and extends over heard ones.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit

from archesong.arrays import Booleans, Floats

LONGEST_FRAMES = 512
"""A longer sound is cut at the multiples of this, so that no call depends on distant audio."""

_BRIDGED_FRAMES = 2
_SHORTEST_FRAMES = 3
_CLICK_FRAMES = 5
_BRIDGED_CHANNELS = 1
_BAND_DEPTH = 10 ** (-25 / 10)
_HIGHEST_HARMONIC = 4


class Box(NamedTuple):
    """Frames `start` up to `stop`, channels `low` up to `high`, and the strongest clear power."""

    start: int
    stop: int
    low: int
    high: int
    peak: float


def boxes_in_time(heard: Booleans, clear: Floats, first: int) -> list[Box]:
    """One box for each stretch of sound. `clear` holds the clear cells' power, 0 elsewhere."""
    boxes = []
    for start, stop in runs(_any_in_row(heard), _BRIDGED_FRAMES, _SHORTEST_FRAMES):
        cuts = [start, stop]
        if stop - start > LONGEST_FRAMES:
            next_line = start + LONGEST_FRAMES - (first + start) % LONGEST_FRAMES
            cuts[1:1] = range(next_line, stop, LONGEST_FRAMES)
        for begin, end in pairwise(cuts):
            low, high, peak = extent(clear[begin:end])
            if peak:
                boxes.append(Box(begin, end, low, high, peak))
    return boxes


def split_by_band(box: Box, heard: Booleans, clear: Floats, edges: Floats) -> list[Box]:
    """The sounds within `box` that a quiet band parts, each with its own start and end."""
    parts = _cut(box._replace(low=0, high=heard.shape[1]), heard, clear)
    kept: list[Box] = []
    for part in sorted(parts, key=lambda part: part.low):
        if not any(_is_overtone(part, lower, edges) for lower in kept):
            kept.append(part)
    return sorted(kept)


def _cut(box: Box, heard: Booleans, clear: Floats) -> list[Box]:
    """Cut along quiet bands and pauses in turn, until neither is left."""
    frames = slice(box.start, box.stop)
    # A click crosses every band, but is too short to join them.
    counts = np.count_nonzero(clear[frames, box.low : box.high], axis=0)
    bands = runs(counts >= min(_CLICK_FRAMES + 1, counts.max()), _BRIDGED_CHANNELS, 1)
    parts = []
    for low, high in bands:
        channels = slice(box.low + low, box.low + high)
        own_heard = np.ascontiguousarray(heard[frames, channels])
        for inner in boxes_in_time(own_heard, np.ascontiguousarray(clear[frames, channels]), 0):
            start, stop = box.start + inner.start, box.start + inner.stop
            part = Box(
                start, stop, channels.start + inner.low, channels.start + inner.high, inner.peak
            )
            parts += [part] if (start, stop) == box[:2] else _cut(part, heard, clear)
    return parts


def _is_overtone(upper: Box, lower: Box, edges: Floats) -> bool:
    slack = _BRIDGED_FRAMES
    within = lower.start - slack <= upper.start and upper.stop <= lower.stop + slack
    centre = np.sqrt(edges[upper.low] * edges[upper.high])
    multiple = any(
        edges[lower.low] <= centre / harmonic <= edges[lower.high]
        for harmonic in range(2, _HIGHEST_HARMONIC + 1)
    )
    return within and multiple and upper.peak < lower.peak / 4


@njit(nogil=True, cache=True)
def _any_in_row(cells: Booleans) -> Booleans:
    found = np.zeros(len(cells), np.bool_)
    for row in range(len(cells)):
        for column in range(cells.shape[1]):
            found[row] |= cells[row, column]
    return found


@njit(nogil=True, cache=True)
def runs(active: Booleans, bridged: int, shortest: int) -> list[tuple[int, int]]:
    """The start and stop of each run of `shortest` or more, with gaps of `bridged` closed."""
    found = []
    start = stop = 0
    for index in range(len(active) + bridged + 1):
        if index < len(active) and active[index]:
            start, stop = start if stop else index, index + 1
        elif stop and index - stop >= bridged:
            if stop - start >= shortest:
                found.append((start, stop))
            stop = 0
    return found


@njit(nogil=True, cache=True)
def extent(clear: Floats) -> tuple[int, int, float]:
    """The channels that hold all but the faint skirts of a sound, and its peak."""
    # Plain loops, which compile several times sooner than numpy's reductions.
    totals, peak = np.zeros(clear.shape[1], np.float32), clear[0, 0]
    for frame in range(len(clear)):
        for channel in range(len(totals)):
            totals[channel] += clear[frame, channel]
            peak = max(peak, clear[frame, channel])
    low, high, faint = 0, len(totals), _BAND_DEPTH * totals.max()
    while totals[low] < faint:
        low += 1
    while totals[high - 1] < faint:
        high -= 1
    return low, high, peak
