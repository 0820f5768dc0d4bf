"""What one method answered on the folds, and all that follows from it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

import numpy as np

from archesong.arrays import Booleans, Floats, Integers
from archesong.datasets import Example
from archesong.evaluation.candidates import Candidate
from archesong.evaluation.metrics import (
    METRICS,
    Answers,
    Interval,
    by_class,
    check_metric,
    estimate,
    point_value,
)
from archesong.evaluation.splits import Plan

# How far the answer's probability must exceed the label's before the label is doubted.
_DOUBTFUL_LEAD = 0.6


class Run(NamedTuple):
    """One candidate, trained and tested on one fold."""

    candidate: str
    fold: int
    scores: Floats
    """Shape (test rows, classes): probabilities, zero for a class that it did not learn."""
    unknown: Booleans
    """The test rows that the model would have answered with `unknown`."""
    n_trained: int
    train_seconds: float
    classify_seconds: float


class Judged(NamedTuple):
    """What a model that had not learnt from an example took it for."""

    example: Example
    answer: str
    confidence: float
    label_confidence: float
    """The probability that it gave to the example's own label."""


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    """The finished runs of one candidate. Every answer counts as its most probable class."""

    candidate: Candidate
    plan: Plan
    runs: tuple[Run, ...]

    def __repr__(self) -> str:
        return f"<Outcome {self.candidate.name}: accuracy {self.metric('accuracy').value:.3f}>"

    def metric(self, name: str) -> Interval:
        """One of `METRICS`, from 0 to 1."""
        if check_metric(name) not in self._known:
            self._known[name] = estimate(self.repeats(), name)
        return self._known[name]

    @property
    def metrics(self) -> dict[str, Interval]:
        return {name: self.metric(name) for name in METRICS}

    def by_fold(self, metric: str = "accuracy") -> dict[str, float]:
        """The figure of each finished fold, by its name."""
        return {
            self.plan.folds[run.fold].name: point_value(self._joined([run]), check_metric(metric))
            for run in self.runs
        }

    def repeats(self, folds: Collection[int] | None = None) -> list[Answers]:
        """The answers on `folds`, or on all, pooled between folds that test on different rows."""
        pooled: dict[int, list[Run]] = {}
        for run in self.runs:
            if folds is None or run.fold in folds:
                pooled.setdefault(self.plan.folds[run.fold].repeat, []).append(run)
        return [self._joined(runs) for runs in pooled.values()]

    @cached_property
    def answers(self) -> Answers:
        """All its answers. A row stands once for each fold that tested on it."""
        return self._joined(self.runs)

    @property
    def train_seconds(self) -> float:
        """The median over folds, as if no stage were shared. Decoding is left out."""
        return median(run.train_seconds for run in self.runs)

    @property
    def classify_seconds(self) -> float:
        """The same, for classifying one example."""
        return median(run.classify_seconds / len(run.scores) for run in self.runs)

    @property
    def unknown_share(self) -> float:
        """The share of test rows that the model would have left as `unknown`."""
        return float(np.concatenate([run.unknown for run in self.runs]).mean())

    @cached_property
    def confusion(self) -> Integers:
        """Counts of answers: a row a true class, a column an answer."""
        counts = np.zeros((len(self.plan.classes),) * 2, int)
        np.add.at(counts, (self.answers.targets, self.answers.predicted), 1)
        return counts

    def confusions(self) -> list[tuple[str, str, int]]:
        """Each kind of mistake as (label, answer, count), the commonest first."""
        names, counts = self.plan.classes, self.confusion
        wrong = [(names[i], names[j], int(counts[i, j])) for i, j in np.argwhere(counts) if i != j]
        return sorted(wrong, key=lambda mistake: -mistake[2])

    @cached_property
    def per_class(self) -> dict[str, dict[str, float]]:
        """Each class's figures over all answers; NaN where one is not defined."""
        figures = {"recall": "balanced_accuracy", "precision": "precision", "f1": "macro_f1"}
        figures |= {"roc_auc": "roc_auc", "average_precision": "average_precision"}
        columns = {key: by_class(self.answers, name)[:, 0] for key, name in figures.items()}
        return {
            name: {key: float(column[target]) for key, column in columns.items()}
            for target, name in enumerate(self.plan.classes)
        }

    def cell(self, label: str, answer: str) -> list[Judged]:
        """The examples behind one cell of `confusion`, the most confident answer first."""
        target, said = self.plan.classes.index(label), self.plan.classes.index(answer)
        answers = self.answers
        inside = np.flatnonzero((answers.targets == target) & (answers.predicted == said))
        inside = inside[np.argsort(-answers.scores[inside, said], kind="stable")]
        firsts = np.sort(np.unique(answers.rows[inside], return_index=True)[1])
        return [self._judged(answers.rows[i], answers.scores[i]) for i in inside[firsts]]

    @cached_property
    def suspects(self) -> list[Judged]:
        """Examples that are probably mislabelled, the most doubtful first.

        Models that never saw them took them firmly for another class. That says nothing where the
        label's class is seldom recognised anyway.
        """
        rows, place, times = np.unique(self.answers.rows, return_inverse=True, return_counts=True)
        scores = np.zeros((len(rows), len(self.plan.classes)))
        np.add.at(scores, place, self.answers.scores)
        scores /= times[:, None]
        targets = self.plan.targets[rows]
        recognised = 2 * self.confusion.diagonal() >= self.confusion.sum(axis=1)
        lead = (scores.max(axis=1) - scores[np.arange(len(rows)), targets]) * recognised[targets]
        doubtful = [i for i in np.argsort(-lead, kind="stable") if lead[i] >= _DOUBTFUL_LEAD]
        return [self._judged(rows[i], scores[i]) for i in doubtful]

    @cached_property
    def _known(self) -> dict[str, Interval]:
        return {}

    def _joined(self, runs: Collection[Run]) -> Answers:
        rows = np.concatenate([self.plan.folds[run.fold].test for run in runs])
        scores = np.vstack([run.scores for run in runs])
        return Answers(rows, self.plan.targets[rows], self.plan.units[rows], scores)

    def _judged(self, row: int, scores: Floats) -> Judged:
        answer, own = self.plan.classes[scores.argmax()], scores[self.plan.targets[row]]
        return Judged(self.plan.dataset.examples[row], answer, float(scores.max()), float(own))
