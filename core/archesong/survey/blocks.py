"""Recordings of any length, a block at a time."""

import math
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from archesong.sound.clip import Clip
from archesong.sound.decoding import Recording

# About four minutes at 48 kHz: long beside the context that is read twice, and 48 MB in memory.
_BLOCK_SAMPLES = 12_000_000


@dataclass(frozen=True)
class Block:
    """The seconds of a recording from `start` up to `end`. A sound belongs where it starts."""

    file: Path
    start: float
    end: float

    def read(self, context: float) -> Clip:
        """The block and `context` seconds on each side, all of it between the clip's ends."""
        with Recording(self.file) as recording:
            rate = recording.rate
            first = round(max(self.start - context, 0) * rate)
            samples = recording.read(first / rate, self.end + context)
        return Clip(samples, rate, first / rate, first / rate, (first + len(samples)) / rate)


def usual_block_seconds(rate: int, context: float) -> float:
    return max(min(_BLOCK_SAMPLES / rate, 600), context)


def blocks_between(file: Path, start: float, end: float, seconds: float) -> list[Block]:
    """Equal blocks, of at most `seconds`, that cover a stretch."""
    count = math.ceil((end - start) / seconds)
    edges = [start + (end - start) * number / count for number in range(count)]
    return [Block(file, *span) for span in pairwise([*edges, end])]
