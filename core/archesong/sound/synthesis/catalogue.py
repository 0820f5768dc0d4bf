"""The eight voices of the sample data, and any number of random ones."""

import numpy as np
from numpy.random import Generator

from archesong.sound.synthesis.voices import Note, Voice

# They come in pairs that are easy to confuse.
_VOICES = (
    Voice(
        "falling whistler",
        (
            Note((4300, 4100, 3300, 2900), 0.24, 0.11, repeats=2, drift=0.93),
            Note((3300, 2800, 2600), 0.3, vibrato=(28, 0.012)),
        ),
        "A bird: clear whistles that slide down.",
    ),
    Voice(
        "wavy whistler",
        (
            Note((3000, 3900, 3600, 2900), 0.22, 0.1, repeats=2, drift=1.05),
            Note((2800, 3100, 3700), 0.26, vibrato=(24, 0.025)),
        ),
        "A bird: clear whistles that rise and fall.",
    ),
    Voice(
        "fast triller",
        (Note((6600, 4900, 4000), 0.036, 0.026, repeats=14, drift=0.94),),
        "A bird: an even run of quick, falling chips.",
    ),
    Voice(
        "slow triller",
        (
            Note((6300, 4500, 4100), 0.055, 0.045, repeats=7, drift=0.92),
            Note((4200, 5200, 4600), 0.14, vibrato=(70, 0.06)),
        ),
        "A bird: a slower run of chips that ends in a buzz.",
    ),
    Voice(
        "nasal caller",
        (Note((560, 720, 700, 590), 0.17, 0.13, 3, resonance=2300, richness=0.6, roughness=0.008),),
        "A bird: short honks, each a stack of harmonics.",
    ),
    Voice(
        "harsh scolder",
        (Note((600, 690, 620, 520), 0.22, 0.12, 3, resonance=2600, richness=0.6, roughness=0.03),),
        "A bird: hoarse, drooping squawks.",
    ),
    Voice(
        "creaking frog",
        (
            Note(
                (270, 300, 310),
                0.36,
                0.2,
                repeats=2,
                resonance=1500,
                pulse_rate=30,
                roughness=0.015,
                attack=0.7,
            ),
        ),
        "A frog: slow pulses that swell, like a thumb along a comb.",
    ),
    Voice(
        "rattling frog",
        (
            Note(
                (260, 280, 255),
                0.24,
                0.14,
                repeats=3,
                resonance=1300,
                richness=0.42,
                pulse_rate=44,
                roughness=0.015,
                attack=0.45,
            ),
        ),
        "A frog: short croaks of quick pulses.",
    ),
)
VOICES = {voice.name: voice for voice in _VOICES}


def random_voices(count: int, seed: int = 0) -> list[Voice]:
    """`count` voices whose calls last under a second. A longer list starts with the shorter."""
    random = np.random.default_rng(seed)
    kinds = (_whistle, _trill, _stack, _pulses)
    return [
        Voice(f"voice {number + 1:02}", kinds[number % len(kinds)](random), variation=0.04)
        for number in range(count)
    ]


def _between(random: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def _glide(random: Generator, centre: float, spread: float) -> tuple[float, ...]:
    return tuple(
        centre * _between(random, 1 / spread, spread) for _ in range(random.integers(2, 5))
    )


def _whistle(random: Generator) -> tuple[Note, ...]:
    centre, count = _between(random, 1500, 6000), int(random.integers(1, 4))
    return tuple(
        Note(
            _glide(random, centre, 1.3),
            _between(random, 0.3, 0.55) / count,
            _between(random, 0.03, 0.08),
            vibrato=(_between(random, 15, 90), _between(random, 0.002, 0.05)),
        )
        for _ in range(count)
    )


def _trill(random: Generator) -> tuple[Note, ...]:
    period = _between(random, 0.03, 0.13)
    seconds = period * random.uniform(0.4, 0.75)
    pitch = _glide(random, _between(random, 2000, 6000), 1.4)
    return (Note(pitch, seconds, period - seconds, int(0.65 / period), _between(random, 0.8, 1.2)),)


def _stack(random: Generator) -> tuple[Note, ...]:
    repeats = int(random.integers(1, 4))
    note = Note(
        _glide(random, _between(random, 350, 1300), 1.2),
        _between(random, 0.25, 0.5) / repeats,
        repeats=repeats,
        resonance=_between(random, 1500, 4500),
        richness=random.uniform(0.45, 0.8),
        roughness=_between(random, 0.004, 0.04),
    )
    return (note,)


def _pulses(random: Generator) -> tuple[Note, ...]:
    repeats, resonance = int(random.integers(1, 3)), _between(random, 600, 3200)
    note = Note(
        _glide(random, resonance / random.integers(1, 7), 1.08),
        _between(random, 0.35, 0.6) / repeats,
        repeats=repeats,
        resonance=resonance,
        pulse_rate=_between(random, 18, 110),
        roughness=0.012,
        attack=random.uniform(0.2, 0.8),
    )
    return (note,)
