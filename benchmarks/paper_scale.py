"""The papers' sizes: DAA-IMK with 128 atoms a class and three layers, and hashing on 1,250 atoms.

Each row runs in a new process, so that its peak memory is its own. Times include reading the
recordings, and exclude compilation. `--classes 5` gives a quick, smaller run.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import soundfile

from archesong.datasets import Dataset, Example, load_dataset
from archesong.model import train
from archesong.sound.synthesis import random_voices, record
from archesong.threads import map_threads, thread_count
from benchmarks import DATA

TRAINING_CALLS, TEST_CALLS = 60, 4
METHODS = {"daa-imk-simplex": {"n_atoms": 128, "depth": 3}, "conv-codes": {}, "min-hash": {}}

Split = tuple[list[Example], list[Example]]


def synthetic(folder: Path, n_classes: int) -> Split:
    voices = random_voices(n_classes)

    def make(place: tuple[int, int]) -> Example:
        voice, file = voices[place[0]], folder / "{}-{}.wav".format(*place)
        scene = record(voice, 1.0, seed=np.random.default_rng(place))
        soundfile.write(file, scene.samples, scene.rate)
        return Example(file, voice.name, 0.0, 1.0)

    def calls(numbers: range) -> list[Example]:
        return map_threads(make, [(voice, n) for voice in range(n_classes) for n in numbers])

    numbers = range(TRAINING_CALLS + TEST_CALLS)
    return calls(numbers[:TRAINING_CALLS]), calls(numbers[TRAINING_CALLS:])


def real(n_classes: int | None) -> Split:
    dataset = load_dataset(DATA / "species51_by_call.csv")
    rows = list(zip(dataset.examples, dataset.splits["split1"], strict=True))
    kept = dataset.classes[:n_classes]
    training, test = (
        [example for example, side in rows if side == wanted and example.label in kept]
        for wanted in ("train", "test")
    )
    return training, test


@contextmanager
def timing(cells: list[str], unit: str, factor: float = 1) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = factor * (time.perf_counter() - wall), factor * (time.process_time() - cpu)
    cells.append(f"{wall:.3g} {unit} ({cpu:.3g})")


def measure(method: str, training: list[Example], test: list[Example]) -> list[str]:
    """The cells of one row, from the time to train onwards."""
    train(Dataset((*training[:3], *test[-3:])), method).classify(test[:2])
    cells: list[str] = []
    with timing(cells, "s"):
        model = train(Dataset(tuple(training)), method, settings=METHODS[method])
    with timing(cells, "ms", 1000 / len(test)):
        answers = model.classify(test)
    right = [max(each.scores, key=each.scores.get) == each.example.label for each in answers]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_bytes = peak if sys.platform == "darwin" else 1024 * peak
    return [*cells, f"{np.mean(right):.1%}", f"{peak_bytes / 1e9:.2f} GB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=int, help="use only so many classes of each set")
    n_classes = parser.parse_args().classes
    print(f"{thread_count()} cores. CPU time is in brackets.\n")
    print("| Calls to train | Method | Training | Classifying a call | Accuracy | Peak memory |")
    print("|---|---|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes,
    ):
        sets = {
            "synthetic, 1 s each": synthetic(Path(folder), n_classes or 50),
            "of species51_by_call": real(n_classes),
        }
        for name, (training, test) in sets.items():
            size = f"{len(training):,} {name}, {len({each.label for each in training})} classes"
            for method in METHODS:
                cells = processes.submit(measure, method, training, test).result()
                print(f"| {size} | {method} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
