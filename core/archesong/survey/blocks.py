"""Recordings of any length, a block at a time."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from archesong.arrays import Floats
from archesong.sound.clip import Clip
from archesong.sound.decoding import Recording

# About four minutes at 48 kHz: long beside the context that is read twice, and 48 MB in memory.
_BLOCK_SAMPLES = 12_000_000
_SAMPLES_A_READ = 1 << 19  # They stay in the processor's cache while they are converted.


def _new_room(count: int) -> Floats:
    return np.empty(count, np.float32)


@dataclass(frozen=True)
class Block:
    """The seconds of a recording from `start` up to `end`. A sound belongs where it starts."""

    file: Path
    start: float
    end: float

    def read(self, context: float, room: Callable[[int], Floats] = _new_room) -> Clip:
        """The block and `context` seconds on each side, all of it between the clip's ends.

        `room` gives the array to fill, for a number of samples.
        """
        with Recording(self.file) as recording:
            rate, count = recording.rate, 0
            first = round(max(self.start - context, 0) * rate)
            last = round(min(self.end + context, recording.info.duration) * rate)
            samples = room(max(last - first, 0))
            for at in range(first, last, _SAMPLES_A_READ):
                part = recording.read(at / rate, min(at + _SAMPLES_A_READ, last) / rate)
                samples[count : count + len(part)] = part
                count += len(part)
                if len(part) < _SAMPLES_A_READ:
                    break
        return Clip(samples[:count], rate, first / rate, first / rate, (first + count) / rate)


class ReusedRoom(threading.local):
    """One array a thread, for block after block: fresh memory costs more than decoding a WAV."""

    _samples = _new_room(0)

    def __call__(self, count: int) -> Floats:
        if len(self._samples) < count:
            self._samples = _new_room(count)
        return self._samples[:count]


def usual_block_seconds(rate: int, context: float) -> float:
    return max(min(_BLOCK_SAMPLES / rate, 600), context)


def blocks_between(file: Path, start: float, end: float, seconds: float) -> list[Block]:
    """Equal blocks, of at most `seconds`, that cover a stretch."""
    count = math.ceil((end - start) / seconds)
    edges = [start + (end - start) * number / count for number in range(count)]
    return [Block(file, *span) for span in pairwise([*edges, end])]
