"""What to listen to, and in which order. Each queue is a table of stretches with their labels.

No queue depends on the verdicts, so it stays put while it is worked through.
"""

import numpy as np
import pandas as pd

from archesong.survey.checked import with_clock
from archesong.survey.nights import night_of

STRETCH_SECONDS = 5.0
"""The length of a piece of undetected audio."""

_BANDS = 10
_DRAWS = 20_000


def best_of_each_night(detections: pd.DataFrame, n_a_night: int = 3) -> pd.DataFrame:
    """The most confident few of each class, site and night: enough to prove presence."""
    ranked = most_confident_first(detections.assign(night=night_of(detections["clock"])))
    cell = ["label", "site", "night"]
    best = ranked.groupby(cell).head(n_a_night).sort_values(cell, kind="stable")
    return best.drop(columns="night").reset_index(drop=True)


def most_confident_first(events: pd.DataFrame) -> pd.DataFrame:
    return events.sort_values("confidence", ascending=False, kind="stable", ignore_index=True)


def across_confidence(events: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """All events, in an order of which any first part is a sample across the bands of confidence.

    The bands are tenths. They take turns, the highest first, and within each the order is random.
    """
    shuffled = events.iloc[np.random.default_rng(seed).permutation(len(events))]
    bands = np.minimum(shuffled["confidence"].to_numpy() * _BANDS // 1, _BANDS - 1)
    turns = shuffled.groupby([shuffled["label"].to_numpy(), bands]).cumcount().to_numpy()
    return shuffled.iloc[np.lexsort((-bands, turns))].reset_index(drop=True)


def undetected_sample(
    files: pd.DataFrame, detections: pd.DataFrame, label: str, seed: int = 0
) -> tuple[pd.DataFrame, float]:
    """Stretches without a detection of `label` in random order, and the hours that they stand for.

    The draw does not depend on the detections, so a new threshold keeps what it can of the sample.
    """
    heard = files[files["outcome"] == "done"]
    analysed = heard["analysed"].to_numpy(float)
    counts = np.maximum(np.round(analysed / STRETCH_SECONDS), 1).astype(int)
    ends = np.cumsum(counts)
    total = int(counts.sum())
    drawn = np.random.default_rng(seed).choice(total, min(total, _DRAWS), replace=False)
    owner = np.searchsorted(ends, drawn, side="right")
    number, length = drawn - (ends - counts)[owner], (analysed / counts)[owner]
    sample = heard[["file", "site"]].iloc[owner].reset_index(drop=True)
    sample = sample.assign(start=number * length, end=(number + 1) * length, label=label)

    free = np.ones(len(sample), bool)
    starts, stops = sample["start"].to_numpy(), sample["end"].to_numpy()
    own = detections[detections["label"] == label].sort_values("start")
    own_starts, own_ends = own["start"].to_numpy(), own["end"].to_numpy()
    rows_of = sample.groupby("file").indices
    for file, found in own.groupby("file").indices.items():
        if (rows := rows_of.get(file)) is not None:
            reach = np.maximum.accumulate(np.append(0, own_ends[found]))
            free[rows] = reach[np.searchsorted(own_starts[found], stops[rows])] <= starts[rows]
    hours = float(analysed.sum() / 3600 * free.mean()) if total else 0.0
    blank = dict.fromkeys(("confidence", "low_hz", "high_hz"), np.nan)
    return with_clock(sample[free].reset_index(drop=True), files).assign(**blank), hours
