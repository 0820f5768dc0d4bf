"""Synthetic examples to learn from, a clip to identify and a dated survey to scan."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from archesong.datasets import Example
from archesong.sound.synthesis import BACKGROUNDS, Scene, random_voices, record, soundscape
from archesong.threads import map_threads

RATE = 22_050
EXAMPLE_SECONDS = 3
_SITES, _RECORDINGS_A_NIGHT, _MOST_SCENES = 3, 10, 12
_FIRST_EVENING = datetime(2026, 5, 1, 20)
_MARKS = 3


class Size(NamedTuple):
    classes: int
    examples_a_class: int
    clip_seconds: int
    survey_minutes: int
    verdicts: int
    points: int
    """On the teaching pages in the plane."""

    def __str__(self) -> str:
        return (
            f"{self.classes} classes of {self.examples_a_class} examples ({EXAMPLE_SECONDS} s "
            f"each), a clip of {self.clip_seconds} s, a survey of {self.survey_minutes} one-minute "
            f"recordings, up to {self.verdicts} verdicts and {self.points:,} points"
        )


# The usual input is taken to be 64 examples, a clip of 6 s, 20 minutes to scan, 30 verdicts and
# 300 points. The teaching pages take 2,000 points at most.
SIZES = {"small": Size(4, 5, 3, 3, 10, 100), "large": Size(16, 40, 60, 200, 300, 2_000)}


@dataclass(frozen=True)
class Inputs:
    size: Size
    examples: Path
    clip: Path
    survey: Path
    marks: tuple[Example, ...]
    """A few calls of one class in the survey, to search from."""


def write_inputs(folder: Path, size: Size, seed: int) -> Inputs:
    voices = random_voices(size.classes, seed)

    def write_example(number: int) -> None:
        voice = voices[number % size.classes]
        scene = record(voice, EXAMPLE_SECONDS, rate=RATE, seed=_random(seed, 0, number))
        _write(folder / "examples" / voice.name / f"{number}.flac", scene.samples)

    map_threads(write_example, range(size.classes * size.examples_a_class))
    clip = soundscape(voices, size.clip_seconds, seed=_random(seed, 1), calls_per_minute=20)
    _write(folder / "clip.wav", clip.samples)

    def minute(number: int) -> Scene:
        background = BACKGROUNDS[number % len(BACKGROUNDS)]
        random = _random(seed, 2, number)
        return soundscape(voices, 60, rate=RATE, seed=random, background=background)

    # Synthesis is slower than scanning, so scenes recur, each time from another starting point.
    scenes = map_threads(minute, range(min(size.survey_minutes, _MOST_SCENES)))
    files = [folder / "survey" / _recording_name(number) for number in range(size.survey_minutes)]
    for number, file in enumerate(files):
        turn, scene = divmod(number, len(scenes))
        _write(file, np.roll(scenes[scene].samples, 2 * RATE * turn))
    marks = [
        Example(file, event.label, event.start, event.end, event.band)
        for file, scene in zip(files, scenes, strict=False)
        for event in scene.events
        if event.label == scenes[0].events[0].label
    ]
    places = folder / "examples", folder / "clip.wav", folder / "survey"
    return Inputs(size, *places, tuple(marks[:_MARKS]))


def _random(*seeds: int) -> np.random.Generator:
    return np.random.default_rng(seeds)


def _recording_name(number: int) -> str:
    turn, site = divmod(number, _SITES)
    night, hour = divmod(turn, _RECORDINGS_A_NIGHT)
    began = _FIRST_EVENING + timedelta(days=night, hours=hour)
    return f"site {site}/R{site}_{began:%Y%m%d_%H%M%S}Z.wav"


def _write(file: Path, samples: np.ndarray) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(file, samples, RATE, "PCM_16")
