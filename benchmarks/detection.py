"""How well a scan finds real calls, and how often it finds what is not there.

`python -m benchmarks.detection [birds|frogs] [SPLIT...]`. The listener of the review round is
simulated: every verdict comes from the tables' labels. The default is all four splits, which draw
on the same recordings. The scanner's constants were chosen on 1 and 2.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from archesong import scan, train
from archesong.datasets import Dataset, Example
from archesong.model import Model, SoundStore
from archesong.sound.decoding import read_audio
from archesong.survey import Scan
from archesong.survey.events import DEFAULT_THRESHOLD
from archesong.survey.queues import across_confidence
from archesong.survey.retraining import retrain
from archesong.survey.verdicts import CONFIRMED, REJECTED, UNSURE, Verdict
from benchmarks.soundscapes import RATE, chorus, joined, mixed, rows, write_wav

SPLITS = (1, 2, 3, 4)
SNRS_DB = (0, 10, 20)
GAP_SECONDS = 4
REVIEWED = 60
BIRD_CLIPS = 60
CHORUS_SECONDS, CHORUS_VOICES = 30, 12


class Scans:
    """Scans into new folders under a temporary one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __call__(self, model: Model, files: Iterable[Path]) -> Scan:
        return scan(model, files, tempfile.mkdtemp(dir=self.folder))


def count_birds(scans: Scans, split: int, with_background: bool) -> Counter[str]:
    """One birds20 model, on its test recordings over `no bird` clips that it has not heard."""
    training, tests = rows("birds20", split, "train"), rows("birds20", split, "test")
    heard, unheard = (
        rows("activity", 2 - split % 2, side, "no bird") for side in ("train", "test")
    )
    if with_background:
        training += [replace(example, label="background") for example in heard]
    model = train(Dataset(tuple(training)))
    named = {a.example for a in model.classify(tests) if a.label == a.example.label}
    background = joined(unheard if with_background else heard + unheard)
    alone = scans(model, [write_wav(scans.folder / "alone.wav", background)])
    counts = Counter(named=len(named), false=len(alone.detections()))
    counts["samples"] = len(background)
    for snr in SNRS_DB:
        samples, placed = mixed(tests, background, snr, GAP_SECONDS)
        found = scans(model, [write_wav(scans.folder / "mix.wav", samples)]).detections()
        for example, start, end in placed:
            labels = found["label"][(found["start"] < end) & (found["end"] > start)]
            right = int((labels == example.label).sum())
            counts[f"found {snr}"] += example in named and right > 0
            counts[f"right {snr}"] += right
            counts[f"labelled {snr}"] += len(labels)
    return counts


def report_birds(scans: Scans, splits: Sequence[int]) -> None:
    print("| Model | Named alone |", *(f"Found at {snr} dB |" for snr in SNRS_DB), end=" ")
    print("Right label at 10 dB | False on background | An hour |\n" + "|---" * 8 + "|")
    for with_background, name in ((False, "20 birds"), (True, "20 birds and background")):
        n = sum((count_birds(scans, split, with_background) for split in splits), Counter())
        hours = n["samples"] / RATE / 3600
        cells = [name, n["named"], *(f"{n[f'found {snr}'] / n['named']:.0%}" for snr in SNRS_DB)]
        cells += [f"{n['right 10'] / n['labelled 10']:.0%}"]
        cells += [f"{n['false']} in {60 * hours:.0f} min", f"{n['false'] / hours:.1f}"]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def halves(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Two sides that share no recordist, with each class on both where it can be."""
    side_of = {group: n % 2 for n, group in enumerate(dict.fromkeys(e.group for e in examples))}
    first, second = ([e for e in examples if side_of[e.group] == side] for side in (0, 1))
    return first, second


def tally(
    stored: Scan, target: str, frogs: Sequence[Example], birds: Sequence[Example]
) -> Counter[str]:
    per_file = stored.detections()["file"].value_counts()
    seconds = stored.files().set_index("file")["analysed"]
    counts = Counter[str]()
    for kind, examples in (("frogs", frogs), ("birds", birds)):
        for example in examples:
            found = int(per_file.get(file := example.file.as_posix(), 0))
            if example.label == target:
                counts.update(recordings=1, found=found > 0)
            else:
                counts.update({f"false {kind}": found, f"seconds {kind}": seconds[file]})
    return counts


def verdicts_on(events: pd.DataFrame, target: str, heard: Sequence[Example]) -> list[Verdict]:
    """A listener's answers on a sample across confidence, candidates included, as on Review.

    The table says that the frog is in a recording, not that each faint sound there is the frog.
    So its detections are confirmed, and its candidates are left unsure.
    """
    label_of = {example.file.as_posix(): example.label for example in heard}
    verdicts = []
    for row in across_confidence(events[events["file"].isin(label_of)])[:REVIEWED].itertuples():
        in_own = CONFIRMED if row.confidence >= DEFAULT_THRESHOLD else UNSURE
        answer = in_own if label_of[row.file] == target else REJECTED
        band = row.low_hz, row.high_hz
        verdicts.append(Verdict(row.file, row.start, row.end, target, answer, band))
    return verdicts


def cut_in_two(examples: Sequence[Example], folder: Path) -> tuple[list[Example], list[Example]]:
    """The first and the second half of each recording, as files."""
    sides: tuple[list[Example], list[Example]] = [], []
    for number, example in enumerate(examples):
        samples, rate = read_audio(example.file)
        for side, half in enumerate(np.array_split(samples, 2)):
            file = folder / f"frog {number} half {side}.wav"
            soundfile.write(file, half, rate, "FLOAT")
            sides[side].append(replace(example, file=file))
    return sides


def count_frog(
    scans: Scans,
    split: int,
    target: str,
    halved: tuple[list[Example], list[Example]],
    store: SoundStore,
) -> list[Counter[str]]:
    """Before a review, after one at the same sites, and after one at other sites.

    Each half of the audio is scored after a review of the other, so none is both heard and scored.
    """
    training = (
        example if example.label == target else replace(example, label="background")
        for example in rows("frogs16", split, "train")
    )
    dataset, frogs = Dataset(tuple(training)), halved[0] + halved[1]
    birds = rows("activity", 2 - split % 2, "test", "bird")[: 2 * BIRD_CLIPS]
    model = train(dataset, store=store)
    first = scans(model, [example.file for example in frogs + birds])
    before = tally(first, target, frogs, birds)
    counts = [before]
    for frog_sides in (halved, halves(frogs)):
        after, sides = Counter[str](), list(zip(frog_sides, halves(birds), strict=True))
        for (heard_frogs, heard_birds), (own_frogs, own_birds) in (sides, sides[::-1]):
            verdicts = verdicts_on(first.events(), target, heard_frogs + heard_birds)
            retrained = retrain(model, dataset, verdicts, store=store)
            second = scans(retrained, [example.file for example in own_frogs + own_birds])
            after += tally(second, target, own_frogs, own_birds) + Counter(verdicts=len(verdicts))
        counts.append(after)

    # A chorus of the training recordings shows whether density alone hides a frog that it knows.
    for side in ("test", "train"):
        crowd = chorus(rows("frogs16", split, side, target), CHORUS_SECONDS, CHORUS_VOICES)
        found = scans(model, [write_wav(scans.folder / "chorus.wav", crowd)]).detections()
        before[f"{side} choruses"] += len(found) > 0
    before["targets"] += 1
    return counts


def report_frogs(scans: Scans, splits: Sequence[int]) -> None:
    def row(name: str, runs: Iterable[list[Counter[str]]]) -> list[Counter[str]]:
        counts = [sum(stage, Counter[str]()) for stage in zip(*runs, strict=True)]
        columns = [
            [n["found"] for n in counts],
            [n["false frogs"] + n["false birds"] for n in counts],
            *(
                [round(3600 * n[f"false {kind}"] / n[f"seconds {kind}"]) for n in counts]
                for kind in ("frogs", "birds")
            ),
        ]
        cells = [name, counts[0]["recordings"], *(" / ".join(map(str, c)) for c in columns)]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
        return counts

    print("\nBefore / after a review at the same sites / after one at other sites\n")
    print("| Target | Half recordings | Found | False | An hour, other frogs | An hour, birds |")
    print("|---" + "|--:" * 5 + "|")
    halved = {
        split: cut_in_two(rows("frogs16", split, "test"), Path(tempfile.mkdtemp(dir=scans.folder)))
        for split in splits
    }
    by_target = []
    for target in sorted({str(example.label) for example in rows("frogs16", 1, "train")}):
        store = SoundStore()
        by_target.append([count_frog(scans, n, target, halved[n], store) for n in splits])
        row(target, by_target[-1])
    by_split = zip(splits, zip(*by_target, strict=True), strict=True)
    before, after, _ = row("**All**", [row(f"Split {n}", runs) for n, runs in by_split])
    print(
        f"\nA round had {after['verdicts'] / (2 * before['targets']):.0f} verdicts on average. Of "
        f"{before['targets']} choruses, each {CHORUS_VOICES} overlaid copies of a frog's test "
        f"recordings, {before['test choruses']} were found; of those made from its training "
        f"recordings, {before['train choruses']}."
    )


def main(arguments: list[str]) -> None:
    splits = [int(each) for each in arguments if each.isdigit()]
    with tempfile.TemporaryDirectory() as folder:
        if "frogs" not in arguments:
            report_birds(Scans(Path(folder)), splits or SPLITS)
        if "birds" not in arguments:
            report_frogs(Scans(Path(folder)), splits or SPLITS)


if __name__ == "__main__":
    main(sys.argv[1:])
