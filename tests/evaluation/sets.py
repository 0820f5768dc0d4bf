"""Small synthetic datasets whose right evaluation is known."""

from dataclasses import replace

import numpy as np

from archesong.datasets import Dataset, Example
from tests.recordings import RATE, write

CHEAP = {"n_atoms": 4}
PITCHES = {"high": 4200, "low": 1100, "middle": 2300}


def recording(path, label, pitch, n_calls, random, hums=()):
    """The marked calls of a new recording: rising whistles, over noise and steady hums."""
    time = np.arange(round((0.4 * n_calls + 0.2) * RATE)) / RATE
    samples = random.normal(0, 0.003, len(time))
    for hum in hums:
        samples += 0.03 * np.sin(2 * np.pi * hum * time)
    starts = [round(0.2 + 0.4 * number, 1) for number in range(n_calls)]
    along = np.linspace(0, 1, round(0.15 * RATE))
    for start in starts:
        contour = pitch * random.uniform(0.98, 1.02) * (1 + 0.15 * along)
        call = 0.3 * np.sin(np.pi * along) * np.sin(2 * np.pi * np.cumsum(contour) / RATE)
        samples[round(start * RATE) :][: len(call)] += call
    write(path, samples.astype(np.float32))
    return [Example(path, label, start, round(start + 0.15, 2)) for start in starts]


def three_pitches(folder):
    """Three classes that any method tells apart, with two calls a recording."""
    random = np.random.default_rng(0)
    examples = [
        example
        for label, pitch in PITCHES.items()
        for number in range(6)
        for example in recording(folder / label / f"{number}.wav", label, pitch, 2, random)
    ]
    return Dataset(tuple(examples), name="pitches")


def individuals(folder):
    """Three classes by pitch, in which each recording can be told by a pitch of its own."""
    random = np.random.default_rng(0)
    examples = [
        example
        for n, pitch in enumerate(np.geomspace(500, 6000, 42))
        for example in recording(folder / f"{n}.wav", "abc"[n // 14], pitch, 3, random)
    ]
    return Dataset(tuple(examples), name="individuals")


def shuffled_by_recording(dataset, seed):
    labels = {example.file: example.label for example in dataset.examples}
    dealt = dict(
        zip(labels, np.random.default_rng(seed).permutation([*labels.values()]), strict=True)
    )
    examples = (replace(example, label=str(dealt[example.file])) for example in dataset.examples)
    return replace(dataset, examples=tuple(examples))


def only_backgrounds(folder):
    """The same call everywhere. Each recording has its own hums, and one of four labels."""
    random = np.random.default_rng(1)
    examples = [
        example
        for n in range(24)
        for example in recording(
            folder / f"{n}.wav", "abcd"[n % 4], 2300, 8, random, random.uniform(400, 7000, 4)
        )
    ]
    return Dataset(tuple(examples), name="backgrounds")


def with_label(dataset, row, label):
    examples = list(dataset.examples)
    examples[row] = replace(examples[row], label=label)
    return replace(dataset, examples=tuple(examples))
