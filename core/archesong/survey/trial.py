"""A scan of a small, even sample of a survey: what it finds, and how long the whole would take."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from archesong.model import Model
from archesong.progress import Progress, silent, stage
from archesong.survey.blocks import Block, usual_block_seconds
from archesong.survey.events import Event, find_events
from archesong.survey.headers import Header, Inputs, absolute_paths, read_header
from archesong.survey.listening import Listener
from archesong.survey.scanning import recordings_in
from archesong.threads import map_threads

_N_PLACES = 12
_SECONDS_A_PLACE = 100.0


@dataclass(frozen=True)
class Trial:
    """What `try_sample` learnt.

    Attributes
    ----------
    headers : of every recording, the unreadable ones included
    sampled_seconds : the audio that was scanned
    events : what was found there, the most confident first, whatever the threshold
    needed_seconds : about how long all of it would take on this computer
    """

    headers: dict[Path, Header]
    sampled_seconds: float
    events: list[tuple[Path, Event]]
    needed_seconds: float

    @property
    def total_seconds(self) -> float:
        return sum(header.duration for header in self.headers.values())


def try_sample(model: Model, inputs: Inputs, progress: Progress = silent) -> Trial:
    """Scan up to twenty minutes, from places spread over all the audio. Nothing is stored."""
    faults, listener = recordings_in(absolute_paths(inputs)), Listener(model)
    began = time.perf_counter()
    listing = stage(progress, 0, 0.4)
    read = map_threads(
        lambda f: read_header(f, faults[f]), faults, listing, "Listing the recordings"
    )
    listing_seconds = time.perf_counter() - began
    headers = dict(zip(faults, read, strict=True))
    blocks = _spread([(file, each) for file, each in headers.items() if not each.cause], listener)
    if not blocks:
        return Trial(headers, 0, [], listing_seconds)

    # The first block also loads the kernels, which a whole scan does only once.
    progress(0.4, "Scanning a sample")
    listener.listen(blocks[0])
    began = time.perf_counter()
    outcomes = map_threads(listener.listen, blocks, stage(progress, 0.5, 1), "Scanning a sample")
    sampled = sum(block.end - block.start for block in blocks)
    pace = (time.perf_counter() - began) / sampled
    events = [
        (outcome.block.file, event)
        for outcome in outcomes
        for event in find_events(listener, sorted(outcome.pieces, key=lambda each: each.start))
    ]
    events.sort(key=lambda found: -found[1].confidence)
    total = sum(header.duration for header in read)
    return Trial(headers, sampled, events, listing_seconds + pace * total)


def _spread(files: Sequence[tuple[Path, Header]], listener: Listener) -> list[Block]:
    """Blocks at even steps through all the audio; more of them where files are short."""
    if not files:
        return []
    ends = np.cumsum([header.duration for _, header in files])
    count = math.ceil(_N_PLACES * _SECONDS_A_PLACE / min(ends[-1] / len(files), _SECONDS_A_PLACE))
    count = min(count, 100 * _N_PLACES)
    blocks = []
    for place in (np.arange(count) + 0.5) * ends[-1] / count:
        number = np.searchsorted(ends, place)
        file, header = files[number]
        seconds = min(_SECONDS_A_PLACE, usual_block_seconds(header.rate, listener.context))
        start = float((place - ends[number] + header.duration) // seconds * seconds)
        blocks.append(Block(file, start, min(start + seconds, header.duration)))
    return list(dict.fromkeys(blocks))
