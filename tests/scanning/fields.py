"""Synthetic recordings with calls at known places."""

import numpy as np

from archesong.sound.synthesis import VOICES, background_noise
from tests.recordings import write

RATE = 22_050
FROG, WHISTLER, TRILLER = NAMES = "rattling frog", "wavy whistler", "fast triller"


def field(seconds, calls, seed=0, rate=RATE):
    """Noise with `calls`, each (label, start); a negative start puts the call's end there."""
    random = np.random.default_rng(seed)
    samples = background_noise("quiet", seconds, rate=rate, seed=seed)
    level, truth = 3 * samples.std(), []
    for label, start in calls:
        call = VOICES[label].individual(random).sing(rate, random)
        first = (
            round(start * rate) if start >= 0 else len(samples) + round(start * rate) - len(call)
        )
        samples[first : first + len(call)] += level * call / call.std()
        truth.append((label, first / rate, (first + len(call)) / rate))
    return samples / max(np.abs(samples).max() * 1.1, 1), truth


def write_field(path, seconds, calls, seed=0, rate=RATE, **options):
    samples, truth = field(seconds, calls, seed, rate)
    write(path, samples, rate, **options)
    return truth


def assert_found(table, truth, slack=0.25):
    """Each call once, under its label and at its time, and nothing else."""
    found = sorted(zip(table["label"], table["start"], table["end"], strict=True))
    assert [label for label, *_ in found] == sorted(label for label, *_ in truth), found
    times = [times for _, *times in sorted(truth)]
    np.testing.assert_allclose([times for _, *times in found], times, atol=slack)


def tables(folder):
    return [
        (folder / f"{name}.csv").read_text("utf-8")
        for name in ("detections", "candidates", "files")
    ]
