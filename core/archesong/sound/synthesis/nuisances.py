"""Synthetic hiss, gusts, knocks and rain, from which `auto` learns what is not an animal."""

import numpy as np
from numpy.random import Generator

from archesong.arrays import Floats
from archesong.sound.clip import Clip
from archesong.sound.synthesis.backgrounds import filtered
from archesong.sound.synthesis.voices import wander

_COUNT = 32
_LENGTH = 36_000  # samples: as long as the front end's longest window, at most rates


def nuisances(rate: int, seed: int) -> list[Clip]:
    """Short clips of noise in many colours: steady, gusting, knocking and pattering in turn."""
    random = np.random.default_rng(seed)
    clips = []
    for number in range(_COUNT):
        samples = _coloured(rate, random.uniform(-1.2, 0), random)
        if number % 4 == 1:
            gusts = random.uniform(0.5, 4) * np.exp(wander(_LENGTH, 7, random))
            samples += gusts * _coloured(rate, random.uniform(-2, 0), random)
        elif number % 4:
            count, longest = ((1, 4), 1100) if number % 4 == 2 else ((8, 70), 220)
            blows = _blows(int(random.integers(*count)), random.uniform(44, longest), random)
            samples += blows * _coloured(rate, random.uniform(-1.3, 0.2), random)
        clips.append(Clip.whole(samples, rate))
    return clips


def _coloured(rate: int, slope: float, random: Generator) -> Floats:
    """Noise of unit power whose spectrum falls at `slope`, with broad bumps."""
    knots, bumps = np.linspace(-6.5, -0.5, 7), 0.6 * random.standard_normal(7)

    def gain(hertz: Floats) -> Floats:
        place = np.log(hertz / rate + 0.002)
        return np.exp(slope * place + np.interp(place, knots, bumps)).astype(np.float32)

    noise = filtered(random.standard_normal(_LENGTH, np.float32), rate, gain)
    return noise / noise.std()


def _blows(count: int, decay: float, random: Generator) -> Floats:
    """An envelope of sudden rises that each die away in about `decay` samples."""
    envelope = np.zeros(_LENGTH, np.float32)
    tail = np.exp(-np.arange(round(8 * decay)) / decay)
    for start in random.integers(_LENGTH, size=count):
        envelope[start : start + len(tail)] += random.lognormal(1.8, 0.8) * tail[: _LENGTH - start]
    return envelope
