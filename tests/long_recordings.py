"""Synthetic recordings of minutes and hours, with the truth about them."""

import struct

import numpy as np

from archesong.datasets import Example
from archesong.sound.synthesis import VOICES, background_noise
from tests.recordings import RATE, write

FROG = "creaking frog"
_TURNS = (FROG, "nasal caller", FROG, "fast triller", "wavy whistler")


def pond_at_night(path, seconds, seed=0, every=6):
    """A call every few seconds from the second second on, the frog's first. Returns the calls."""
    random = np.random.default_rng(seed)
    samples = np.resize(background_noise("wind", 23, rate=RATE, seed=random), seconds * RATE)
    calls = []
    for turn, start in enumerate(range(2, seconds - 2, every)):
        name = _TURNS[turn % len(_TURNS)]
        call = VOICES[name].individual(random).sing(RATE, random)
        samples[start * RATE :][: len(call)] += call * random.uniform(0.02, 0.04) / call.std()
        band = (900.0, 2700.0) if name == FROG else None
        calls.append(Example(path, name, start, start + len(call) / RATE, band))
    write(path, samples)
    return calls


def hours_of_silence(path, hours, sound, at):
    """A WAV that is silent but for `sound` at `at` seconds. It takes next to no disk."""
    size = 2 * round(hours * 3600 * RATE)
    fields = b"RIFF", 36 + size, b"WAVEfmt ", 16, 1, 1, RATE, 2 * RATE, 2, 16, b"data", size
    with path.open("wb") as file:
        file.write(struct.pack("<4sI8sIHHIIHH4sI", *fields))
        file.seek(44 + 2 * round(at * RATE))
        file.write((sound * 32767).astype("<i2").tobytes())
        file.truncate(44 + size)
    return path
