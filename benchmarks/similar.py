"""Find similar: exact search beside conv-codes as an index, on real recordings.

Three calls of a class are marked, and other recordings are ranked by their best match. A match is
right if it falls on an annotated call of that class (nips4b), or in a recording of that frog by
another recordist (frogs16). Both searches compare the same patches in the same way. The index codes
each patch by its four heaviest atoms, of 100 learnt from the searched audio itself, and compares
Bloom filters by Jaccard similarity. Its times leave out learning and coding, which are shown apart.

`python -m benchmarks.similar [CLASSES]` limits the classes of each set.
"""

import csv
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from archesong.archetypes import ArchetypalAnalysis, SimplexCoder
from archesong.arrays import Floats, Integers
from archesong.classifiers import hashing
from archesong.datasets import Example
from archesong.sound.clip import Clip
from archesong.sound.segmentation import find_calls
from archesong.survey.similar import CallSearch
from archesong.survey.stretches import overlaps_any
from archesong.threads import single_threaded_blas
from benchmarks import DATA

N_MARKS, N_ATOMS, SET_SIZE, N_BITS = 3, 100, 4, 1024
FROG_SECONDS, FILES_A_BIRD, LEARNT_PATCHES = 8, 8, 3000


class Task(NamedTuple):
    marks: list[Example]
    searched: list[Example]
    truth: list[Example]


class StoredSearch(CallSearch):
    """The exact search over patches that were made beforehand, as an index's are."""

    def store(self, clips: list[Clip]) -> None:
        self.stored = {id(clip): self.patches(clip)[0] for clip in clips}

    def compare(self, clip: Clip) -> list[Floats]:
        return [template.patches @ self.stored[id(clip)].T for template in self.templates]


class CodedSearch(StoredSearch):
    def store(self, clips: list[Clip]) -> None:
        super().store(clips)
        patches = np.vstack(list(self.stored.values()))
        sample = patches[:: -(-len(patches) // LEARNT_PATCHES)]
        coder = SimplexCoder(ArchetypalAnalysis(N_ATOMS, random_state=0).fit(sample).archetypes_)
        masks = hashing.bloom_masks(hashing.bloom_positions(N_ATOMS, N_BITS), N_BITS)

        def coded(vectors: Floats) -> Integers:
            sets = hashing.effective_sets(coder.encode_sparse(vectors), SET_SIZE)
            return hashing.conv_codes(sets, masks)

        self.codes = {key: coded(vectors) for key, vectors in self.stored.items()}
        self.queries = [coded(template.patches) for template in self.templates]

    def compare(self, clip: Clip) -> list[Floats]:
        return [hashing.jaccard(query, self.codes[id(clip)]) for query in self.queries]


def bird_tasks() -> Iterator[Task]:
    calls: dict[str, dict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
    with (DATA / "nips4b_events.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            start, end = float(row["start"]), float(row["end"])
            if row["taxon"] == "bird" and start < end:
                example = Example(DATA / row["file"], row["label"], start, end)
                calls[row["label"]][row["file"]].append(example)
    common = [label for label in sorted(calls) if len(calls[label]) >= FILES_A_BIRD][1::3]
    files = sorted({file for label in common for file in list(calls[label])[:FILES_A_BIRD]})
    for label in common:
        own = calls[label]
        marked = list(own)[:N_MARKS]
        marks = [max(own[file], key=lambda call: np.ptp(call.span())) for file in marked]
        searched = [Example(DATA / file) for file in files if file not in marked]
        yield Task(marks, searched, [call for found in own.values() for call in found])


def frog_tasks() -> Iterator[Task]:
    with (DATA / "frogs16.csv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table))
    train, test = (
        [
            Example(DATA / r["file"], r["label"], 0, FROG_SECONDS)
            for r in rows
            if r["split2"] == side
        ]
        for side in ("train", "test")
    )
    for label in sorted({example.label for example in test}):
        marks = filter(None, (loudest_call(e) for e in train if e.label == label))
        yield Task(list(marks)[:N_MARKS], test, [e for e in test if e.label == label])


def loudest_call(example: Example) -> Example | None:
    """What a listener would mark, for want of annotations."""
    clip = example.read()

    def energy(mark: Example) -> float:
        return np.square(np.diff(replace(clip, start=mark.start, end=mark.end).sound)).sum()

    marks = [replace(example, start=c.start, end=c.end, band=c.band) for c in find_calls(clip)]
    return max(marks, key=energy, default=None)


def measure(kind: type[StoredSearch], task: Task, clips: list[Clip]) -> list[float]:
    """Average precision, precision among the first five, and CPU seconds to prepare and search."""
    search = kind(task.marks)
    started = time.process_time()
    search.store(clips)
    stored = time.process_time()
    best = [max(search.best_moments(clip), default=(0.0, 0.0, 0.0, None)) for clip in clips]
    seconds = [stored - started, time.process_time() - stored]
    is_right = overlaps_any(task.truth)
    ranked = sorted(zip(best, task.searched, strict=True), key=lambda pair: -pair[0][0])
    right = np.array([is_right(replace(e, start=found[1], end=found[2])) for found, e in ranked])
    precisions = np.cumsum(right) / np.arange(1, len(right) + 1)
    return [precisions[right].sum() / sum(map(is_right, task.searched)), precisions[4], *seconds]


def main(n_classes: int | None) -> None:
    print("| Set | Classes | Search | Mean average precision | Right among the first 5 ", end="")
    print("| CPU s to prepare an hour | CPU s to search an hour |\n" + "|---" * 7 + "|")
    for name, tasks in (("nips4b birds", bird_tasks()), ("frogs16", frog_tasks())):
        chosen = [task for task in tasks if task.marks][:n_classes]
        audio = {example: example.read() for example in {e for t in chosen for e in t.searched}}
        hours = np.mean([sum(audio[e].end for e in task.searched) for task in chosen]) / 3600
        for title, kind in (("exact", StoredSearch), ("conv-codes", CodedSearch)):
            with single_threaded_blas:
                rows = [measure(kind, task, [audio[e] for e in task.searched]) for task in chosen]
            precision, first, preparing, searching = np.mean(rows, axis=0)
            print(
                f"| {name} | {len(chosen)} | {title} | {precision:.2f} | {first:.0%} "
                f"| {preparing / hours:.1f} | {searching / hours:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else None)
