"""Pictures of parts of long recordings, and of the whole. Each is drawn once while it is in use."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from archesong.datasets import Example
from archesong.files import FileState
from archesong.plots.spectrogram import spectrogram
from archesong.sound.clip import Clip
from archesong.sound.decoding import Recording
from archesong.survey.retraining import HEARD_SECONDS

_PROBES, _PROBE_SAMPLES = 300, 8192
_SHORTEST_EXCERPT_SECONDS, _ULTRASOUND_HZ = 1.5, 20_000


class Picture(NamedTuple):
    """A spectrogram as a data URI, with the seconds that it covers and its top in Hz."""

    source: str
    start: float
    end: float
    top: float


def excerpt(sound: Example) -> Example:
    """What is shown and played of a sound: its beginning if it is long, and a little around it."""
    start, end = sound.span()
    seconds = min(end - start, HEARD_SECONDS)
    ultrasonic = sound.band is not None and sound.band[0] > _ULTRASOUND_HZ
    shortest = _SHORTEST_EXCERPT_SECONDS / (10 if ultrasonic else 1)
    margin = max(shortest / 5, (shortest - seconds) / 2) if sound.band else 0.0
    return replace(sound, start=max(start - margin, 0), end=start + seconds + margin)


def picture(part: Example, top: float, width: int, height: int) -> Picture:
    """From 0 Hz to `top`, or as high as the recording goes."""
    return _picture(FileState.of(part.file), part.start, part.end, top, width, height)


def overview(file: Path, top: float) -> str:
    """A strip of a whole recording. A long one is sampled, so that hours take no longer."""
    return _overview(FileState.of(file), top)


@lru_cache(maxsize=128)
def _picture(file: FileState, start: float, end: float, top: float, *size: int) -> Picture:
    clip = Example(file.path, None, start, end).read()
    drawn = spectrogram(clip, (0.0, top), width=size[0], height=size[1])
    return Picture(drawn.data_uri, drawn.start, drawn.end, drawn.band[1])


@lru_cache(maxsize=32)
def _overview(file: FileState, top: float) -> str:
    with Recording(file.path) as recording:
        step, probe = recording.info.duration / _PROBES, _PROBE_SAMPLES / recording.rate
        if step <= probe:
            samples = recording.read()
        else:
            # Faded, or every seam would be a click.
            pieces = [recording.read(n * step, n * step + probe) for n in range(_PROBES)]
            samples = np.concatenate([p * np.hanning(len(p)).astype(np.float32) for p in pieces])
    width = 4 * _PROBES if step <= probe else _PROBES
    clip = Clip.whole(samples, recording.rate)
    return spectrogram(clip, (0.0, top), width=width, height=40).data_uri
