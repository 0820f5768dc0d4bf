"""`auto` on real recordings: its speed beside BirdNET's network, its confidence, and its parts.

python -m benchmarks.auto [speed] [confidence] [parts]
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import soundfile
from sklearn.metrics import roc_auc_score

from archesong import train
from archesong.classifiers import fusion
from archesong.datasets import Dataset
from archesong.model import Prediction, SoundStore, training
from archesong.sound.birdnet import WINDOW_SECONDS
from archesong.sound.decoding import audio_info
from archesong.sound.front_ends import foreground
from benchmarks.birdnet import network_seconds
from benchmarks.soundscapes import rows

SPLITS = {"birds20": 4, "frogs16": 4, "activity": 2}
TIME_SCALES = {"phrase": slice(0, 720), "note": slice(720, 1248), "pulse": slice(1248, None)}


def dataset(examples: list) -> Dataset:
    return Dataset(tuple(examples))


def best(answer: Prediction) -> str:
    return max(answer.scores, key=answer.scores.__getitem__)


def speed() -> None:
    learn, test = rows("birds20", 1, "train"), rows("birds20", 1, "test")
    seconds = sum(audio_info(example.file).duration for example in learn + test)
    train(dataset(learn[::8])).classify(test[:2])  # compiles the kernels
    ours, theirs = [], []
    for _ in range(3):
        began = time.perf_counter()
        train(dataset(learn)).classify(test)
        ours.append(time.perf_counter() - began)
        theirs.append(network_seconds(round(seconds / WINDOW_SECONDS)))
    print(f"birds20, {seconds:,.0f} s of audio, median of three runs\n")
    print("| `auto`: decode, train, classify | BirdNET's network | Share |\n|--:|--:|--:|")
    own, peer = np.median(ours), np.median(theirs)
    print(f"| {own:.2f} s | {peer:.2f} s | {own / peer:.2f} |\n")


def write_empty_clips(folder: Path) -> list[Path]:
    """Digital silence, and white noise at several lengths, levels and rates."""
    random = np.random.default_rng(0)
    for number in range(40):
        rate = (16_000, 22_050, 44_100, 48_000)[number % 4]
        level = 0 if number < 4 else 10 ** random.uniform(-3, -0.7)
        samples = random.normal(0, level, round(rate * random.uniform(0.3, 10)))
        soundfile.write(folder / f"{number}.wav", samples, rate)
    return sorted(folder.iterdir())


def confidence() -> None:
    no_bird = [e for split in (1, 2) for e in rows("activity", split, "test", "no bird")]
    found: dict[str, list] = {}
    store = SoundStore()

    def note(name: str, answers: list[Prediction], unknown: bool = True) -> None:
        found.setdefault(name, []).extend((a.label == "unknown") == unknown for a in answers)

    chances, right = [], []
    with TemporaryDirectory() as folder:
        empty = write_empty_clips(Path(folder))
        for split in range(1, SPLITS["birds20"] + 1):
            learn, test = rows("birds20", split, "train"), rows("birds20", split, "test")
            model = train(dataset(learn), store=store)
            answers = model.classify(test, store=store)
            chances += [max(answer.scores.values()) for answer in answers]
            right += [best(answer) == answer.example.label for answer in answers]
            ranked = [answer for answer in answers if best(answer) == answer.example.label]
            note("Rightly ranked clips that keep their label", ranked, unknown=False)
            note("`no bird` clips that get `unknown`", model.classify(no_bird, store=store))
            note("Silence and white noise that get `unknown`", model.classify(empty, store=store))
            left_out = model.classes[split - 1 :: SPLITS["birds20"]]
            fewer = train(dataset([e for e in learn if e.label not in left_out]), store=store)
            strangers = [e for e in learn + test if e.label in left_out]
            note("Species left out that get `unknown`", fewer.classify(strangers, store=store))
    bins = np.minimum(10 * np.array(chances), 9).astype(int)
    error = np.abs(np.bincount(bins, np.subtract(chances, right))).sum() / len(bins)
    print("| birds20, four splits together | Result | Clips |\n|---|--:|--:|")
    print(f"| Expected calibration error, ten bins | {error:.3f} | {len(bins)} |")
    for name, outcomes in found.items():
        print(f"| {name} | {np.mean(outcomes):.1%} | {len(outcomes)} |")
    print()


@contextmanager
def changed_views(change: Callable[[dict], dict]) -> Iterator[None]:
    inputs = fusion.FusionClassifier._inputs
    with patch.object(
        fusion.FusionClassifier, "_inputs", lambda self, X: inputs(self, [change(x) for x in X])
    ):
        yield


def only_scale(name: str) -> AbstractContextManager:
    def change(views: dict) -> dict:
        view = views["modulations"]
        return views | {"modulations": view._replace(vectors=view.vectors[:, TIME_SCALES[name]])}

    return changed_views(change)


def changed_recipes(**values: object) -> AbstractContextManager:
    recipes = {name: recipe._replace(**values) for name, recipe in fusion._RECIPES.items()}
    return patch.object(fusion, "_RECIPES", recipes)


def only_score(kept: tuple[int, int]) -> AbstractContextManager:
    usual = fusion._usual_trust
    return patch.object(fusion, "_usual_trust", lambda *given: usual(*given) * kept)


def figure(table: str, store: SoundStore, front_end: str | None = None) -> float:
    figures = []
    for split in range(1, SPLITS[table] + 1):
        model = train(dataset(rows(table, split, "train")), front_end=front_end, store=store)
        answers = model.classify(rows(table, split, "test"), store=store)
        if table == "activity":
            truth = [answer.example.label == "bird" for answer in answers]
            figures.append(roc_auc_score(truth, [answer.scores["bird"] for answer in answers]))
        else:
            figures.append(np.mean([best(answer) == answer.example.label for answer in answers]))
    return 100 * float(np.mean(figures))


def parts() -> None:
    of_classifier = {
        "All of `auto`": ExitStack,
        "Without the peaks": lambda: changed_views(lambda v: {"modulations": v["modulations"]}),
        **{f"Only the {name} scale": lambda name=name: only_scale(name) for name in TIME_SCALES},
        "Only the share of weight": lambda: only_score((1, 0)),
        "Only the likeness": lambda: only_score((0, 1)),
        "Without whitening": lambda: changed_recipes(whitening=0),
        "Without atoms of noise": lambda: patch.object(training, "nuisances", lambda *_: []),
        "Without learnt trust": lambda: patch.object(fusion, "_TRUST_SPREAD", 1e-3),
    }
    of_front_end = {
        "Without subtracting the floor": lambda: patch.object(foreground, "_SUBTRACTED", 0.0),
        "Without removing echo": lambda: patch.object(foreground, "_ECHO_SHARE", 0.0),
        "Without turning rumble down": lambda: patch.object(foreground, "_RUMBLE_SLOPE", 0.0),
    }
    print("| Variant |", " | ".join(SPLITS), "|\n|---|" + "--:|" * len(SPLITS))
    shared = SoundStore()

    def show(name: str, store: SoundStore, front_end: str | None = None) -> None:
        cells = (f"{figure(table, store, front_end):.1f}" for table in SPLITS)
        print(f"| {name} |", " | ".join(cells), "|", flush=True)

    for name, variant in (of_classifier | of_front_end).items():
        with variant():
            show(name, shared if name in of_classifier else SoundStore())
    show("The papers' MFCCs as the front end", SoundStore(), "mfcc")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("speed", "confidence", "parts"):
        {"speed": speed, "confidence": confidence, "parts": parts}[part]()
