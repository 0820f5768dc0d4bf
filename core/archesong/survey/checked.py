"""A scan's events beside the verdicts on them."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from archesong.labels import is_background
from archesong.survey.verdicts import CONFIRMED, UNCHECKED, Verdict, with_relabels


def with_answers(events: pd.DataFrame, verdicts: Iterable[Verdict]) -> pd.DataFrame:
    """`events` with the columns `verdict` and `instead`, from the latest verdict on each.

    Another model draws other bounds. A confirmation holds for an event that takes in at least half
    of the confirmed sound; any other answer, for an event of which it covers at least half.
    A sound in another band at the same time is another sound.
    """
    held = with_relabels(verdicts)
    last = np.full(len(events), len(held))
    starts, ends, lows, highs = events[["start", "end", "low_hz", "high_hz"]].to_numpy(float).T
    # Most of a season's recordings have no verdict.
    judged = np.flatnonzero(events["file"].isin({verdict.file for verdict in held}))
    listed = defaultdict(list)
    files, labels = (events[column].iloc[judged].tolist() for column in ("file", "label"))
    for row, file, label in zip(judged.tolist(), files, labels, strict=True):
        listed[file, label].append(row)
    rows_of = {key: np.array(rows) for key, rows in listed.items()}
    for number, verdict in enumerate(held):
        if (rows := rows_of.get((verdict.file, verdict.label))) is not None:
            shared = np.minimum(ends[rows], verdict.end) - np.maximum(starts[rows], verdict.start)
            confirms = verdict.answer == CONFIRMED
            whole = verdict.end - verdict.start if confirms else ends[rows] - starts[rows]
            meant = rows[(shared >= whole / 2) & verdict.reaches((lows[rows], highs[rows]))]
            last[meant] = number
    answers = pd.Index([*(verdict.answer for verdict in held), UNCHECKED])
    instead = pd.Index([*(verdict.instead for verdict in held), ""])
    return events.assign(verdict=answers[last], instead=instead[last])


def checked_list(
    events: pd.DataFrame, detected: pd.Series, files: pd.DataFrame, verdicts: Iterable[Verdict]
) -> pd.DataFrame:
    """The detections and all that was confirmed, by file and time, each with its `verdict`.

    `detected` says which of `events` reach their threshold. A confirmed sound is listed whatever
    the threshold. One that was relabelled or that the model missed has no confidence.
    """
    held = with_relabels(verdicts)
    answered = with_answers(events, held).drop(columns="instead")
    confirmed = answered["verdict"] == CONFIRMED
    found = dict(iter(answered[confirmed].groupby(["file", "label"])))
    recordings = files.set_index("file")

    def is_listed(verdict: Verdict) -> bool:
        own = found.get((verdict.file, verdict.label))
        return own is not None and any(map(verdict.overlap, own["start"], own["end"]))

    more = [
        {
            "file": verdict.file,
            "start": verdict.start,
            "end": verdict.end,
            "label": verdict.label,
            "site": recordings.at[verdict.file, "site"],
            **dict(zip(("low_hz", "high_hz"), verdict.band or (), strict=False)),
            "verdict": CONFIRMED,
        }
        for verdict in held
        if verdict.answer == CONFIRMED
        and verdict.file in recordings.index
        and not is_background(verdict.label)
        and not is_listed(verdict)
    ]
    listed = answered[detected | confirmed]
    if more:
        listed = pd.concat([listed, with_clock(pd.DataFrame(more), files)])
    return listed.sort_values(["file", "start", "end", "label"], ignore_index=True)


def with_clock(stretches: pd.DataFrame, files: pd.DataFrame) -> pd.DataFrame:
    """`stretches`, which have a `file` and a `start`, with the `clock` time of that start."""
    began = files.set_index("file")["clock"].reindex(stretches["file"]).set_axis(stretches.index)
    return stretches.assign(clock=began + pd.to_timedelta((stretches["start"] * 1e3).round(), "ms"))
