"""What a microphone hears when no animal of interest is calling."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import fft

from archesong.arrays import Floats
from archesong.errors import SettingError
from archesong.sound.synthesis.voices import wander

BACKGROUND_LEVEL = 0.01
"""The root mean square of every background, where full scale is 1."""


def filtered(samples: Floats, rate: int, gain: Callable[[Floats], Floats]) -> Floats:
    """`samples` with each frequency multiplied by `gain` of it."""
    size = fft.next_fast_len(len(samples), real=True)
    gains = gain(fft.rfftfreq(size, 1 / rate).astype(np.float32))
    return fft.irfft(fft.rfft(samples, size) * gains, size)[: len(samples)]


def _noise(length: int, rate: int, random: Generator, gain: Callable[[Floats], Floats]) -> Floats:
    noise = filtered(random.standard_normal(length, np.float32), rate, gain)
    return noise / max(float(noise.std()), 1e-12)


def _hump(centre: float, octaves: float) -> Callable[[Floats], Floats]:
    return lambda hertz: np.exp(-0.5 * (np.log2((hertz + 1) / centre) / octaves) ** 2)


def _quiet(length: int, rate: int, random: Generator) -> Floats:
    slope = random.uniform(0.35, 0.7)
    return _noise(length, rate, random, lambda hertz: (1 + hertz / 200) ** -slope)


def _wind(length: int, rate: int, random: Generator) -> Floats:
    gusts = np.exp(0.4 * wander(length, 0.6 * length / rate, random))
    rumble = _noise(length, rate, random, _hump(random.uniform(70, 160), 1.2))
    leaves = _noise(length, rate, random, _hump(random.uniform(2000, 4000), 1.3))
    return gusts * (1.5 * rumble + 0.3 * leaves) + _quiet(length, rate, random)


def _stream(length: int, rate: int, random: Generator) -> Floats:
    water = _quiet(length, rate, random)
    for centre in random.uniform(500, 2500, 3).tolist():
        babble = np.exp(0.25 * wander(length, 25 * length / rate, random))
        water += 0.6 * babble * _noise(length, rate, random, _hump(centre, 0.6))
    return water


def _rain(length: int, rate: int, random: Generator) -> Floats:
    drops = np.zeros(length, np.float32)
    count = random.poisson(60 * length / rate)
    drops[random.integers(length, size=count)] = random.laplace(size=count) * np.sqrt(rate / 200)
    patter = filtered(drops, rate, _hump(random.uniform(1800, 4000), 1.0))
    return patter + _quiet(length, rate, random)


def _insects(length: int, rate: int, random: Generator) -> Floats:
    chorus = _noise(length, rate, random, _hump(min(random.uniform(5000, 8500), 0.4 * rate), 0.07))
    beats = 2 * np.pi * random.uniform(12, 40) * np.arange(length) / rate
    return 0.6 * (1 + 0.3 * np.sin(beats)) * chorus + _quiet(length, rate, random)


_MAKERS = {"quiet": _quiet, "wind": _wind, "stream": _stream, "rain": _rain, "insects": _insects}
BACKGROUNDS = tuple(_MAKERS)


def background_noise(
    kind: str, seconds: float, *, rate: int = 22050, seed: int | Generator = 0
) -> Floats:
    """`seconds` of one of `BACKGROUNDS`."""
    if kind not in _MAKERS:
        raise SettingError(f"There is no background {kind!r}. Choose from {', '.join(_MAKERS)}.")
    length = round(seconds * rate)
    if rate <= 0 or length < 2:
        raise SettingError(f"{seconds} s at {rate} Hz is too short to hold a sound.")
    noise = _MAKERS[kind](length, rate, np.random.default_rng(seed))
    return (noise * (BACKGROUND_LEVEL / noise.std())).astype(np.float32)
