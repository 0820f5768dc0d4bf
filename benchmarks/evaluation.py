"""Evaluation: what sharing stages saves, whether intervals hold, and how wrong labels are found.

`python -m benchmarks.evaluation [sharing] [intervals] [labels]` runs only some parts.
"""

import sys
import time
from dataclasses import replace

import numpy as np
from scipy.stats import binomtest

from archesong import load_dataset, train
from archesong.evaluation import Protocol, evaluate
from archesong.evaluation.metrics import Answers, estimate, paired_difference
from benchmarks import DATA

PAPER_METHODS = ("aa-imk", "aa-imk-simplex", "daa-imk", "daa-imk-simplex")
PLANTED_SHARE = 0.05


def sharing() -> None:
    """`evaluate` beside a loop of `train` and `classify` over the same folds."""
    dataset = load_dataset(DATA / "frogs16.csv")
    settings = {"n_atoms": 8, "max_frames": 200}
    train(dataset.subset(range(12)), PAPER_METHODS[-1], settings=settings)  # loads the kernels
    started = time.process_time()
    evaluation = evaluate(dataset, PAPER_METHODS, protocol=Protocol(n_folds=3), settings=settings)
    shared, same = time.process_time() - started, 0
    for run in evaluation.runs:
        fold = evaluation.plan.folds[run.fold]
        model = train(dataset.subset(fold.train), run.candidate, settings=settings)
        scores = [list(each.scores.values()) for each in model.classify(dataset.subset(fold.test))]
        same += np.array_equal(np.argmax(scores, axis=1), run.scores.argmax(axis=1))
    looped = time.process_time() - started - shared
    print("| Work | evaluate, CPU s | Plain loop, CPU s | Ratio | Runs with the same answers |")
    print("|---" * 5 + "|")
    print(
        f"| frogs16, 4 methods, 3 folds | {shared:.1f} | {looped:.1f} | {looped / shared:.1f} "
        f"| {same} of {len(evaluation.runs)} |\n"
    )


def intervals(n_trials: int = 400) -> None:
    """Simulated answers, where each recording has its own chance of being right."""
    print("| Recordings | Calls each | True accuracy | 95% interval holds it ", end="")
    print("| Wilson's over rows holds it | Equal methods called different |\n" + "|---" * 6 + "|")
    random = np.random.default_rng(0)
    for n_units, n_calls, truth in ((8, 30, 0.7), (25, 10, 0.7), (25, 10, 0.95), (100, 1, 0.6)):
        rows = np.arange(n_units * n_calls)
        units, outcomes = rows // n_calls, []
        for _ in range(n_trials):
            chances = random.beta(3 * truth, 3 * (1 - truth), (2, n_units))
            right = random.random((2, len(rows))) < chances[:, units]
            first, second = ([Answers(rows, rows * 0, units, np.eye(2)[1 - r])] for r in right)
            _, low, high = estimate(first, "accuracy")
            naive = binomtest(int(right[0].sum()), len(rows)).proportion_ci(method="wilson")
            differ = not paired_difference(first, second, "accuracy").within_noise
            outcomes.append((low <= truth <= high, naive.low <= truth <= naive.high, differ))
        shares = " | ".join(f"{share:.0%}" for share in np.mean(outcomes, axis=0))
        print(f"| {n_units} | {n_calls} | {truth:.0%} | {shares} |")
    print()


def labels() -> None:
    """A twentieth of the labels are changed at random, and `auto` is asked which."""
    print("| Set | Accuracy | Planted | Flagged | Planted among them |\n" + "|---" * 5 + "|")
    for name, step in (("syllables11", 3), ("birds20", 1)):
        dataset, random = load_dataset(DATA / f"{name}.csv"), np.random.default_rng(0)
        examples = list(dataset.examples[::step])
        planted = random.choice(len(examples), round(PLANTED_SHARE * len(examples)), replace=False)
        for row in planted:
            others = [label for label in dataset.classes if label != examples[row].label]
            examples[row] = replace(examples[row], label=str(random.choice(others)))
        outcome = evaluate(replace(dataset, examples=tuple(examples), splits={})).methods["auto"]
        flagged = {each.example for each in outcome.suspects}
        found = len(flagged & {examples[row] for row in planted})
        accuracy = outcome.metric("accuracy").value
        print(
            f"| {name} | {accuracy:.0%} | {len(planted)} | {len(flagged)} | {found} |", flush=True
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sharing, intervals, labels)}
    for name in sys.argv[1:] or parts:
        parts[name]()
