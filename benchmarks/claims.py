"""The papers' claims against measurements on the real sets: the tables of docs/claims.md.

Every method has its defaults, except that an example gives at most `MAX_FRAMES` vectors, which
keeps the run short. Speeds are CPU times on one thread. `--quick` only shows that it all runs.
"""

import argparse
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from archesong.arrays import Floats
from archesong.classifiers.dictionaries import class_slices
from archesong.classifiers.selection import SELECTIONS, Selector
from archesong.datasets import Dataset, load_dataset
from archesong.evaluation import Candidate, Evaluation, Protocol, evaluate
from archesong.model import Model, SoundStore, train
from archesong.threads import limit_threads, single_threaded_blas
from benchmarks import DATA

MAX_FRAMES = 200
CALLS_A_SPECIES = 30

IMKS = ["daa-imk-simplex", "daa-imk", "aa-imk-simplex", "aa-imk", "class-gmm-imk", "cluster-imk"]
HASHES = ["ccse", "conv-codes", "min-hash"]
DEPTHS = [Candidate("daa-imk-simplex", {"depth": depth}, name=f"depth {depth}") for depth in (2, 6)]
SPECIES_RIVALS = ["gmm-imk", "gmm", "psk", "gumi", "pmk", "dcr", "skm", "nn", "idh"]
ACTIVITY_RIVALS = ["psk", "aa-csk", "masked-nmf"]

DIFFERENCES = [
    ("daa-imk", "aa-imk"),
    ("daa-imk-simplex", "aa-imk-simplex"),
    ("aa-imk", "cluster-imk"),
    ("aa-imk", "class-gmm-imk"),
    ("daa-imk-simplex", "class-gmm-imk"),
    ("aa-imk-simplex", "aa-imk"),
    ("daa-imk-simplex", "daa-imk"),
    ("depth 6", "daa-imk-simplex"),
    ("conv-codes", "ccse"),
    ("min-hash", "conv-codes"),
]


class Task(NamedTuple):
    table: str
    n_splits: int
    methods: list[str | Candidate]
    metric: str = "accuracy"
    little_share: float = 0
    with_little: tuple[str, ...] = ()
    calls_a_class: int | None = None


SPECIES = Task(
    "species51_by_call",
    1,
    [*IMKS, *DEPTHS, *HASHES, *SPECIES_RIVALS],
    little_share=0.3,
    with_little=(IMKS[0], *HASHES, "idh", "class-gmm-imk", "psk", "gumi", "pmk", "skm", "nn"),
    calls_a_class=CALLS_A_SPECIES,
)
TASKS = [
    Task("birds20", 4, [*IMKS, *DEPTHS, *HASHES]),
    Task("frogs16", 4, [*IMKS, *DEPTHS, *HASHES]),
    SPECIES,
    Task(
        "activity",
        1,
        [*IMKS, *ACTIVITY_RIVALS],
        "roc_auc",
        0.1,
        (IMKS[0], "class-gmm-imk", *ACTIVITY_RIVALS),
    ),
    Task("syllables11", 1, [*IMKS, "dtw", "sr", "dtw-sr-2pass"]),
]


def dataset_of(task: Task, quick: bool) -> Dataset:
    """The table, or a seeded draw of the same most rows from each class."""
    dataset = load_dataset(DATA / f"{task.table}.csv")
    labels = np.array([example.label for example in dataset.examples])
    order = np.random.default_rng(0).permutation(len(labels))
    classes = dataset.classes[:2] if quick else dataset.classes
    most = 60 if quick else task.calls_a_class
    return dataset.subset(sorted(row for c in classes for row in order[labels[order] == c][:most]))


def run(task: Task, dataset: Dataset, quick: bool) -> Evaluation:
    little = [
        Candidate(name, name=f"{name}, little", training_share=task.little_share)
        for name in task.with_little
    ]
    evaluation = evaluate(
        dataset,
        [*task.methods, *little],
        protocol=Protocol("table", n_folds=1 if quick else task.n_splits),
        settings={"max_frames": 10 if quick else MAX_FRAMES},
    )
    assert not evaluation.failures, evaluation.failures
    return evaluation


def print_table(heading: str, columns: Iterable[str], rows: Iterable[list[str]]) -> None:
    columns = list(columns)
    print(f"\n### {heading}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def print_accuracies(results: list[tuple[Task, Evaluation]]) -> None:
    def figure(task: Task, evaluation: Evaluation, name: str) -> float:
        return 100 * evaluation.methods[name].metric(task.metric).value

    def accuracy(task: Task, evaluation: Evaluation, name: str) -> str:
        return f"{figure(task, evaluation, name):.1f}" if name in evaluation.methods else ""

    def difference(task: Task, evaluation: Evaluation, pair: tuple[str, str]) -> str:
        if not set(pair) <= evaluation.methods.keys():
            return ""
        gap = evaluation.difference(*pair, task.metric)
        text = f"{100 * gap.value:+.1f} ({100 * gap.low:+.1f} to {100 * gap.high:+.1f})"
        return text if gap.within_noise else f"**{text}**"

    tables = [task.table for task, _ in results]
    names = dict.fromkeys(getattr(m, "name", m) for task, _ in results for m in task.methods)
    sizes = [f"{ev.runs[0].n_trained}, {len(ev.runs[0].scores)}" for _, ev in results]
    print_table(
        "Accuracy in percent (ROC AUC for activity)",
        ["Method", *tables],
        [
            ["Examples to train, to test", *sizes],
            *([name, *(accuracy(*result, name) for result in results)] for name in names),
        ],
    )
    print_table(
        "Paired differences, with 95% intervals; bold is beyond noise",
        ["Difference", *tables],
        ([" − ".join(p), *(difference(*result, p) for result in results)] for p in DIFFERENCES),
    )
    for task, evaluation in results:
        rows = []
        for name in task.with_little:
            full, little = (figure(task, evaluation, n) for n in (name, f"{name}, little"))
            lead = difference(task, evaluation, (f"{IMKS[0]}, little", f"{name}, little"))
            cells = f"{little:.1f}", f"{1 - little / full:.0%}", lead if name != IMKS[0] else ""
            rows.append([name, *cells])
        if rows:
            print_table(
                f"{task.table} with {task.little_share:.0%} of the training examples",
                ["Method", "Figure", "Relative drop", f"Lead of {IMKS[0]}"],
                rows,
            )


def trained(dataset: Dataset, method: str, store: SoundStore) -> tuple[Model, list[Floats]]:
    """A model of the first split's training side, and the vectors of its test side."""
    sides = np.array(dataset.splits["split1"])
    training, test = (dataset.subset(np.flatnonzero(sides == side)) for side in ("train", "test"))
    model = train(training, method, settings={"max_frames": MAX_FRAMES}, store=store)
    described = store.describe(model.front_end, test.examples)
    return model, [next(iter(each.views.values())).vectors for each in described]


def agreement(dataset: Dataset) -> str:
    """How often an atom selects the same vector of a test example under both rules."""
    model, sets = trained(dataset, "aa-imk", SoundStore())
    imk = model.classifier
    dictionaries = [imk.atoms_[own] for own in class_slices(imk.atom_classes_)]
    scaled = [(vectors - imk.mean_) / imk.scale_ for vectors in sets]
    nearest, simplex = (Selector(dictionaries, rule).select(scaled) for rule in SELECTIONS)
    return f"{(nearest == simplex).mean():.0%}"


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    times = []
    with limit_threads(1), single_threaded_blas:
        for _ in range(3):
            began = time.process_time()
            work(*arguments)
            times.append(time.process_time() - began)
    return min(times)


def speeds(dataset: Dataset) -> Iterable[list[str]]:
    store = SoundStore()
    for method in HASHES:
        model, sets = trained(dataset, method, store)
        classifier, sets = model.classifier, sets[::3]
        vectors = np.vstack(sets)
        if method == "ccse":
            steps = classifier.votes, vectors, classifier.coder_.encode(vectors)
        else:
            steps = classifier.votes, classifier.effective_sets(vectors)
        seconds = cpu_seconds(classifier.assess, sets), cpu_seconds(*steps)
        yield [method, *(f"{1000 * each / len(sets):.2g} ms" for each in seconds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two classes and one split a set")
    quick = parser.parse_args().quick
    datasets = {task.table: dataset_of(task, quick) for task in TASKS}
    print_accuracies([(task, run(task, datasets[task.table], quick)) for task in TASKS])
    print_table(
        "Selections on which the two rules agree",
        ["Set", "Same vector"],
        ([table, agreement(datasets[table])] for table in ("birds20", SPECIES.table)),
    )
    print_table(
        f"CPU time a call of {SPECIES.table}",
        ["Method", "From vectors to scores", "From codes to votes"],
        speeds(datasets[SPECIES.table]),
    )


if __name__ == "__main__":
    main()
