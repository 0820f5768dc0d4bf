"""What a review says of the rest: how many detections are right, and how much was missed."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from archesong.arrays import Booleans, Floats
from archesong.survey.verdicts import CONFIRMED, REJECTED, UNCHECKED
from archesong.threads import single_threaded_blas

FEWEST_VERDICTS = 10

_SUREST = 1 - 1e-4
_THRESHOLD_STEPS = 1000


class Threshold(NamedTuple):
    """A lowest confidence, with the estimated precision and the number of the events it keeps."""

    confidence: float
    precision: float
    detections: int


class Misses(NamedTuple):
    """Of the undetected stretches that were heard, how many held the class after all."""

    heard: int
    missed: int
    low: float
    high: float
    """`low` and `high` bound the share of all undetected stretches: a 95% Wilson interval."""


def precision_curve(answered: pd.DataFrame) -> pd.DataFrame:
    """The fields of `Threshold` for each threshold, from the events of one class `with_answers`.

    Reviews favour some confidences, so the plain share of confirmed events would mislead. Instead
    a logistic curve gives each unchecked event its chance of being right, and a checked one counts
    as it was judged. The table is empty under `FEWEST_VERDICTS`, and ends at the lowest confidence
    that was checked.
    """
    confidence = answered["confidence"].to_numpy(float)
    right = (answered["verdict"] == CONFIRMED).to_numpy()
    judged = right | (answered["verdict"] == REJECTED).to_numpy()
    if judged.sum() < FEWEST_VERDICTS:
        return pd.DataFrame(columns=Threshold._fields)
    chances = np.where(judged, right, _chance_of_being_right(confidence, right, judged))
    steps, step_of = np.unique(np.floor(confidence * _THRESHOLD_STEPS), return_inverse=True)
    kept, kept_right = (np.cumsum(np.bincount(step_of, w)[::-1])[::-1] for w in (None, chances))
    columns = steps / _THRESHOLD_STEPS, kept_right / kept, kept
    curve = pd.DataFrame(dict(zip(Threshold._fields, columns, strict=True)))
    return curve.iloc[step_of[judged].min() :].reset_index(drop=True)


def threshold_for(curve: pd.DataFrame, precision: float) -> Threshold | None:
    """The lowest threshold on a `precision_curve` that reaches `precision`, if any does."""
    reaching = curve[curve["precision"] >= precision]
    return next((Threshold(*row) for row in reaching.itertuples(index=False)), None)


def misses(answered: pd.DataFrame) -> Misses | None:
    """From an `undetected_sample` `with_answers`, as far as it was heard without a gap.

    Verdicts further on came from other queues, which are no random sample.
    """
    verdicts = answered["verdict"]
    in_order = verdicts[(verdicts != UNCHECKED).cummin()]
    missed, heard = (in_order == CONFIRMED).sum(), in_order.isin((CONFIRMED, REJECTED)).sum()
    if not heard:
        return None
    from scipy.stats import binomtest

    interval = binomtest(int(missed), int(heard)).proportion_ci(method="wilson")
    return Misses(int(heard), int(missed), float(interval.low), float(interval.high))


def _chance_of_being_right(confidence: Floats, right: Booleans, judged: Booleans) -> Floats:
    from scipy.optimize import minimize

    odds = logit(np.clip(confidence, 1 - _SUREST, _SUREST))
    # Beyond the confidences that were checked, nothing says that the curve goes on rising.
    odds = np.minimum(odds, odds[judged].max()) - odds[judged].mean()
    # Platt's targets: ten right answers out of ten speak for 92%, not for certainty.
    n_right, n_wrong = right.sum(), (judged & ~right).sum()
    targets = np.where(right[judged], (n_right + 1) / (n_right + 2), 1 / (n_wrong + 2))

    def loss(line: Floats) -> float:
        scores = line[0] + line[1] * odds[judged]
        return float((np.logaddexp(0, scores) - targets * scores).sum())

    # Idle BLAS threads would spin for longer than this small fit takes.
    with single_threaded_blas:
        level, slope = minimize(loss, (0.0, 0.0), bounds=((None, None), (0, None))).x
    return expit(level + slope * odds)
