"""Voices placed at a distance, among echoes, over a background."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import fft

from archesong.arrays import Floats
from archesong.errors import SettingError
from archesong.sound.clip import Band, Clip
from archesong.sound.synthesis.backgrounds import (
    BACKGROUND_LEVEL,
    BACKGROUNDS,
    background_noise,
    filtered,
)
from archesong.sound.synthesis.voices import Voice

_SNR_DB = (0.0, 18.0)
_ANIMALS_A_VOICE = 3


@dataclass(frozen=True)
class Event:
    """One call in a scene: its time in seconds, and the band that holds 98% of its energy."""

    label: str
    start: float
    end: float
    band: Band


@dataclass(frozen=True)
class Scene:
    """A synthetic recording (mono float32, within -1 to 1) and the truth about it."""

    samples: Floats
    rate: int
    events: tuple[Event, ...]

    @property
    def clip(self) -> Clip:
        """All of the recording."""
        return Clip.whole(self.samples, self.rate)


def record(
    voice: Voice,
    seconds: float = 3.0,
    *,
    rate: int = 22050,
    seed: int | Generator = 0,
    background: str | None = None,
    snr_db: float | None = None,
) -> Scene:
    """One individual, calling as often as fits: at least once, cut short if need be.

    The seed chooses the individual, its distance, the echo and, if they are not given, the
    background and `snr_db`: the call's power over that of the whole background (0 to 18 dB).
    """
    random = np.random.default_rng(seed)
    stage = _Stage(seconds, rate, background, random)
    animal = _Animal.of(voice, snr_db, random)
    call = animal.voice.sing(rate, random)
    spare = max(seconds - len(call) / rate, 0)
    start = random.uniform(0.3, 0.7) * min(spare, 0.7)
    while True:
        stage.add(animal, call, start)
        start += len(call) / rate + random.uniform(0.4, 0.8)
        call = animal.voice.sing(rate, random)
        if start + len(call) / rate > seconds:
            return stage.scene()


def soundscape(
    voices: Sequence[Voice],
    seconds: float = 60.0,
    *,
    rate: int = 22050,
    seed: int | Generator = 0,
    background: str | None = None,
    snr_db: float | None = None,
    calls_per_minute: float = 15.0,
) -> Scene:
    """A few individuals of each voice, calling at random times and sometimes at once.

    The voices take turns in a shuffled order, so each is heard if there are calls enough; name one
    twice to hear it twice as often. `background` and `snr_db` are as in `record`.
    """
    random = np.random.default_rng(seed)
    stage = _Stage(seconds, rate, background, random)
    animals = [
        [_Animal.of(voice, snr_db, random) for _ in range(_ANIMALS_A_VOICE)] for voice in voices
    ]
    count = int(calls_per_minute * seconds / 60 + random.random()) if voices else 0
    order = random.permutation(len(voices))
    for slot, turn in enumerate(random.permutation(count).tolist()):
        animal = animals[order[turn % len(order)]][random.integers(_ANIMALS_A_VOICE)]
        call = animal.voice.sing(rate, random)
        spare = max(seconds - len(call) / rate, 0)
        stage.add(animal, call, spare * (slot + random.random()) / count)
    return stage.scene()


@dataclass(frozen=True)
class _Animal:
    voice: Voice
    distance: float  # 0 beside the microphone, 1 as far as can be heard well
    snr_db: float

    @classmethod
    def of(cls, voice: Voice, snr_db: float | None, random: Generator) -> "_Animal":
        distance = random.random()
        if snr_db is None:
            snr_db = float(np.interp(1 - distance, (0, 1), _SNR_DB))
        return cls(voice.individual(random), distance, snr_db)


class _Stage:
    """One place, with its background and its echo, to which calls are added."""

    def __init__(
        self, seconds: float, rate: int, background: str | None, random: Generator
    ) -> None:
        chosen = BACKGROUNDS[random.integers(len(BACKGROUNDS))]
        self._samples = background_noise(background or chosen, seconds, rate=rate, seed=random)
        self._rate, self._random = rate, random
        self._echo_seconds = random.uniform(0.15, 0.5)
        self._events: list[Event] = []

    def add(self, animal: _Animal, call: Floats, start: float) -> None:
        if not call.any():
            raise SettingError(f"{animal.voice.name} is too high to record at {self._rate} Hz.")
        _, high = band = _band_of(call, self._rate)
        # Air and leaves take more from the upper part of a call.
        dulled = filtered(call, self._rate, lambda hertz: np.exp(-animal.distance * hertz / high))
        heard = self._with_echo(dulled, animal.distance)
        heard *= BACKGROUND_LEVEL * 10 ** (animal.snr_db / 20) / heard[: len(call)].std()
        first = round(start * self._rate)
        room = len(self._samples) - first
        self._samples[first : first + len(heard)] += heard[:room]
        end = (first + min(len(call), room)) / self._rate
        self._events.append(Event(animal.voice.name, first / self._rate, end, band))

    def scene(self) -> Scene:
        samples = self._samples / max(1.0, float(np.abs(self._samples).max()) / 0.99)
        return Scene(samples, self._rate, tuple(sorted(self._events, key=lambda e: e.start)))

    def _with_echo(self, call: Floats, distance: float) -> Floats:
        along = np.linspace(0, 1, round(self._echo_seconds * self._rate), dtype=np.float32)
        response = self._random.standard_normal(len(along), np.float32) * 1000**-along
        response *= (0.1 + 0.45 * distance) / np.linalg.norm(response)
        response[0] = 1
        length = len(call) + len(response) - 1
        size = fft.next_fast_len(length, real=True)
        return fft.irfft(fft.rfft(call, size) * fft.rfft(response, size), size)[:length]


def _band_of(call: Floats, rate: int) -> Band:
    size = fft.next_fast_len(len(call), real=True)
    energy = np.cumsum(np.abs(fft.rfft(call, size)) ** 2, dtype=np.float64)
    low, high = np.searchsorted(energy, energy[-1] * np.array([0.01, 0.99])).tolist()
    return low * rate / size, (high + 1) * rate / size
