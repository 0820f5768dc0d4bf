"""Long recordings with a known truth, mixed from the real clips."""

import csv
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from archesong.arrays import Floats
from archesong.datasets import Example
from archesong.sound.decoding import read_audio, resample
from benchmarks import DATA

RATE = 48_000
LEVEL = 0.002
"""The background's RMS, which leaves room for a call 20 dB above it."""

_CROSSFADE = RATE // 4
_FADE = RATE // 50


class Placed(NamedTuple):
    """Where a recording lies in a mix."""

    example: Example
    start: float
    end: float


def rows(table: str, split: int, side: str, label: str | None = None) -> list[Example]:
    """The examples on one side of one of a table's splits."""
    with (DATA / f"{table}.csv").open(encoding="utf-8") as file:
        return [
            Example(DATA / row["file"], row["label"], group=row["group"])
            for row in csv.DictReader(file)
            if row[f"split{split}"] == side and label in (None, row["label"])
        ]


@cache
def at_level(file: Path) -> Floats:
    """A recording at `RATE`, with an RMS of `LEVEL`."""
    samples = resample(*read_audio(file), RATE)
    return samples * (LEVEL / samples.std())


def joined(examples: Iterable[Example]) -> Floats:
    """Clips at one level, each fading into the next, and the last into the first."""
    clips = [at_level(example.file) for example in examples]
    rise = np.sin(np.linspace(0, np.pi / 2, _CROSSFADE, dtype=np.float32))
    parts = []
    for before, clip in zip([clips[-1], *clips], clips, strict=False):
        parts.append(before[-_CROSSFADE:] * rise[::-1] + clip[:_CROSSFADE] * rise)
        parts.append(clip[_CROSSFADE:-_CROSSFADE])
    return np.concatenate(parts)


def mixed(
    examples: Sequence[Example], background: Floats, snr_db: float, gap: float
) -> tuple[Floats, list[Placed]]:
    """Recordings `gap` seconds apart, over a looped background.

    `snr_db` is a whole recording's mean power over the background's.
    """
    placed, first, space = [], round(gap * RATE / 2), round(gap * RATE)
    samples = np.resize(background, sum(len(at_level(e.file)) + space for e in examples))
    for example in examples:
        sound = _faded(at_level(example.file)) * np.float32(10 ** (snr_db / 20))
        samples[first : first + len(sound)] += sound
        placed.append(Placed(example, first / RATE, (first + len(sound)) / RATE))
        first += len(sound) + space
    return samples, placed


def chorus(examples: Sequence[Example], seconds: float, voices: int) -> Floats:
    """Recordings played end to end, by so many voices at once, each from another place."""
    song = np.concatenate([_faded(at_level(example.file)) for example in examples])
    starts = np.random.default_rng(0).integers(len(song), size=voices)
    total = np.zeros(round(seconds * RATE), np.float32)
    for start in starts:
        total += np.resize(np.roll(song, start), len(total))
    return total * np.float32(3 / np.sqrt(voices))


def write_wav(path: Path, samples: Floats, repeats: int = 1) -> Path:
    """16 bits, as recorders write."""
    path.parent.mkdir(parents=True, exist_ok=True)
    values = (samples * (32_000 / max(samples.max(), -samples.min()))).astype(np.int16)
    with soundfile.SoundFile(path, "w", RATE, 1, "PCM_16") as file:
        for _ in range(repeats):
            file.write(values)
    return path


def _faded(samples: Floats) -> Floats:
    samples, rise = samples.copy(), np.linspace(0, 1, _FADE, dtype=np.float32)
    samples[:_FADE] *= rise
    samples[-_FADE:] *= rise[::-1]
    return samples
