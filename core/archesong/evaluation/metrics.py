"""Figures of merit, and intervals that count groups of rows, not rows, as independent.

Each figure is computed for many weightings of the units at once. The first weighting is the data
as they are, and the others are bootstrap resamples of whole units.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtrit

from archesong.arrays import Booleans, Floats, Integers
from archesong.errors import SettingError

METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro F1",
    "roc_auc": "ROC AUC",
    "average_precision": "Average precision",
}

_RESAMPLES = 500


class Interval(NamedTuple):
    """A figure and its 95% interval. All are NaN where the figure is not defined."""

    value: float
    low: float
    high: float

    @property
    def within_noise(self) -> bool:
        """For a difference: whether the data leave open which side is ahead."""
        return not (self.low > 0 or self.high < 0)


class Answers(NamedTuple):
    """What a method said of some test rows, each tested once."""

    rows: Integers
    targets: Integers
    units: Integers
    scores: Floats
    """Shape (rows, classes): probabilities."""

    @property
    def predicted(self) -> Integers:
        return self.scores.argmax(axis=1)

    def evidence_for(self, target: int) -> Floats:
        """What rows are ranked by in one class's ROC and precision-recall curves."""
        own = self.scores[:, target].astype(float)
        # Near one, only the other class's probability still tells rows apart.
        return own - self.scores[:, 1 - target] if self.scores.shape[1] == 2 else own


def check_metric(name: str) -> str:
    if name not in METRICS:
        raise SettingError(f"{name!r} is not a metric. Choose from: {', '.join(METRICS)}")
    return name


def point_value(answers: Answers, metric: str) -> float:
    """One figure, without an interval."""
    return float(_mean(by_class(answers, metric), metric)[0])


def by_class(answers: Answers, name: str, weights: Floats | None = None) -> Floats:
    """Shape (classes, weightings): each class's part of a metric; NaN where it has no rows.

    `weights` is (units, weightings). `name` may also be "precision".
    """
    if weights is None:
        weights = np.ones((answers.units.max() + 1, 1))
    n_classes, right = answers.scores.shape[1], answers.predicted == answers.targets

    def total(bins: Integers, chosen: Booleans | slice = slice(None), n: int = n_classes) -> Floats:
        places = bins[chosen], answers.units[chosen]
        return csr_array((np.ones(len(places[0]), np.float32), places), (n, len(weights))) @ weights

    true, hits, said = (
        total(answers.targets),
        total(answers.targets, right),
        total(answers.predicted),
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        if name == "precision":
            return hits / said
        if name in ("accuracy", "balanced_accuracy"):
            parts = hits / (true.sum(axis=0) if name == "accuracy" else true)
        elif name == "macro_f1":
            parts = 2 * hits / (true + said)
        else:
            parts = np.zeros_like(true)
            for target in np.unique(answers.targets):
                parts[target] = _ranking(answers, target, name, total)
    return np.where(true > 0, parts, np.nan)


def estimate(repeats: Sequence[Answers], metric: str) -> Interval:
    """The mean over repeats, with Wilson's interval for the effective number of rows.

    That number comes from the bootstrap's variance. Unlike the bootstrap's own quantiles, the
    interval then keeps a width when every answer was right.
    """
    value, variance, n_units, n_rows = _spread(_resampled(repeats, metric), repeats)
    if n_units < 2 or np.isnan(value):
        return Interval(value, *((0.0, 1.0) if np.isfinite(value) else (value, value)))
    value = min(max(value, 0.0), 1.0)
    size = min(value * (1 - value) / variance, n_rows) if variance > 1e-12 else n_units
    pull = stdtrit(n_units - 1, 0.975) ** 2 / max(size, 1)
    half = np.sqrt(pull * value * (1 - value) + pull**2 / 4)
    low, high = ((value + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return Interval(value, float(np.clip(low, 0, value)), float(np.clip(high, value, 1)))


def paired_difference(some: Sequence[Answers], others: Sequence[Answers], metric: str) -> Interval:
    """How far `some` lie ahead of `others`, which answered for the same rows."""
    differences = _resampled(some, metric) - _resampled(others, metric)
    value, variance, n_units, n_rows = _spread(differences, some)
    if n_units < 2:
        return Interval(value, -1.0, 1.0)
    # One imagined disagreement each way, without which four lucky rows would look like proof.
    half = stdtrit(n_units - 1, 0.975) * np.sqrt(variance + 2 / n_rows**2)
    return Interval(value, float(max(value - half, -1)), float(min(value + half, 1)))


def _resampled(repeats: Sequence[Answers], metric: str) -> Floats:
    units = np.unique(np.concatenate([answers.units for answers in repeats]))
    draws = np.random.default_rng(0).integers(len(units), size=(_RESAMPLES, len(units)))
    counts = [np.ones(len(units)), *(np.bincount(draw, minlength=len(units)) for draw in draws)]
    weights = np.column_stack(counts)
    compact = [answers._replace(units=np.searchsorted(units, answers.units)) for answers in repeats]
    return _mean_of_known(np.array([_mean(by_class(a, metric, weights), metric) for a in compact]))


def _spread(values: Floats, repeats: Sequence[Answers]) -> tuple[float, float, int, int]:
    """The figure, its variance, and how many units and rows it rests on."""
    n_units = len(np.unique(np.concatenate([answers.units for answers in repeats])))
    n_rows = len(np.unique(np.concatenate([answers.rows for answers in repeats])))
    known = values[np.isfinite(values)]
    variance = known.var() * n_units / max(n_units - 1, 1) if len(known) else np.nan
    return float(values[0]), float(variance), n_units, n_rows


def _mean(parts: Floats, metric: str) -> Floats:
    mean = _mean_of_known(parts)
    return mean * np.isfinite(parts).sum(axis=0) if metric == "accuracy" else mean


def _mean_of_known(values: Floats) -> Floats:
    known = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.where(known, values, 0).sum(axis=0) / known.sum(axis=0)


def _ranking(answers: Answers, target: int, name: str, total: Callable[..., Floats]) -> Floats:
    """ROC AUC or average precision, from the weight at and between the positives' scores."""
    rank, positive = -answers.evidence_for(target), answers.targets == target
    levels = np.unique(rank[positive])
    # Bin 2i + 1 holds the rows that tie with level i, and bin 2i those just ahead of it.
    bins = np.searchsorted(levels, rank, "left") + np.searchsorted(levels, rank, "right")
    positives = total(bins, positive, 2 * len(levels) + 1)[1::2]
    negatives = total(bins, ~positive, 2 * len(levels) + 1)
    false_alarms = negatives.cumsum(axis=0)
    if name == "roc_auc":
        worth = 1 - (false_alarms - negatives / 2)[1::2] / false_alarms[-1]
    else:
        found = positives.cumsum(axis=0)
        worth = found / np.maximum(found + false_alarms[1::2], 1)
        worth[:, false_alarms[-1] == 0] = np.nan
    return (positives * worth).sum(axis=0) / positives.sum(axis=0)
