"""A survey summed up by site and night, and by the hour of the day.

Effort and calls are counted in the same minutes, which run from the start of each recording.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pandas as pd

from archesong.arrays import Integers
from archesong.spreadsheets import csv_text
from archesong.survey.checked import with_clock
from archesong.survey.verdicts import CONFIRMED, REJECTED, UNCHECKED

NOTHING_DETECTED, NOT_ANALYSED, NOT_RECORDED = "nothing detected", "not analysed", "not recorded"
NO_DATE = "no date"

# A longer break lies between seasons, or comes from a clock that nobody set.
_LONGEST_LISTED_GAP = pd.Timedelta(days=60)
_HALF_A_DAY = 12 * 3600.0


def night_of(clock: pd.Series) -> pd.Series:
    """The date on which each night began, as text. Nights run from local noon to noon."""
    # On the wall clock, so that a change of summer time moves no night.
    evenings = (clock.dt.tz_localize(None) - pd.Timedelta(hours=12)).to_numpy("datetime64[D]")
    dates, which = np.unique(evenings, return_inverse=True)
    names = np.where(np.isnat(dates), NO_DATE, dates.astype(str))
    return pd.Series(names[which], clock.index, dtype=str)


def recorded_minutes(files: pd.DataFrame, checked: pd.DataFrame) -> pd.DataFrame:
    """A row for each minute that was analysed: `file`, `site`, `clock`, `night` and `seconds`.

    `calls` and `confirmed` say whether a row of `checked` that is not rejected, or one that is
    confirmed, touches it.
    """
    analysed = files["analysed"].to_numpy(float)
    counts = np.ceil(analysed / 60).astype(int)
    owner, minute = _spread(counts)
    table = files[["file", "site"]].iloc[owner].reset_index(drop=True)
    table["start"] = 60.0 * minute
    table["seconds"] = np.minimum(analysed[owner] - 60 * minute, 60)
    table = with_clock(table, files)
    table["night"] = night_of(table["clock"])
    for column, rows in (
        ("calls", checked[checked["verdict"] != REJECTED]),
        ("confirmed", checked[checked["verdict"] == CONFIRMED]),
    ):
        file = pd.Index(files["file"]).get_indexer(rows["file"])
        rows, file = rows[counts[file] > 0], file[counts[file] > 0]
        last = np.minimum(np.ceil(rows["end"].to_numpy() / 60) - 1, counts[file] - 1).astype(int)
        first = np.minimum(rows["start"].to_numpy() // 60, last).astype(int)
        row, step = _spread(last - first + 1)
        touched = np.zeros(len(table), bool)
        touched[(np.cumsum(counts) - counts)[file[row]] + first[row] + step] = True
        table[column] = touched
    return table


def site_by_night(files: pd.DataFrame, checked: pd.DataFrame, label: str) -> pd.DataFrame:
    """A row for every site and night, for one class of a `checked_list`.

    The columns are `site`, `night`, `label`, `status`, `hours_analysed`, `minutes_analysed` (begun
    ones too), `minutes_with_calls` and `minutes_confirmed`. A night whose detections were all
    rejected has nothing detected.
    """
    minutes = recorded_minutes(files, checked[checked["label"] == label])
    counted = ["seconds", "minutes", "calls", "confirmed"]
    sums = minutes.assign(minutes=1).groupby(["site", "night"])[counted].sum()
    recorded = _recorded_nights(files)
    nights = _all_nights({night for _, night in [*recorded, *sums.index]})
    cells = pd.MultiIndex.from_product([sorted(set(files["site"])), nights])
    sums = sums.reindex(cells, fill_value=0)
    status = np.select(
        [sums["confirmed"] > 0, sums["calls"] > 0, sums["seconds"] > 0, cells.isin(recorded)],
        [CONFIRMED, UNCHECKED, NOTHING_DETECTED, NOT_ANALYSED],
        NOT_RECORDED,
    )
    columns = {
        "label": label,
        "status": status,
        "hours_analysed": (sums["seconds"] / 3600).round(4),
        "minutes_analysed": sums["minutes"],
        "minutes_with_calls": sums["calls"],
        "minutes_confirmed": sums["confirmed"],
    }
    return pd.DataFrame(columns).rename_axis(["site", "night"]).reset_index()


def nights_csv(files: pd.DataFrame, checked: pd.DataFrame, labels: Iterable[str]) -> str:
    """The `site_by_night` tables of several classes, one below the other."""
    table = pd.concat([site_by_night(files, checked, label) for label in labels])
    return csv_text(list(table.columns), table.to_dict("records"))


def files_of_night(files: pd.DataFrame, site: str, night: str) -> pd.DataFrame:
    """The recordings of a site that reach into a night, in order of time."""
    own = files[files["site"] == site].sort_values("clock", kind="stable")
    last = own["clock"] + pd.to_timedelta((own["duration"] - 1).clip(lower=0).round(), "s")
    return own[(night_of(own["clock"]) <= night) & (night_of(last) >= night)]


def activity_by_hour(files: pd.DataFrame, checked: pd.DataFrame, label: str) -> pd.DataFrame:
    """For each local hour, 0 to 23: `minutes` analysed, and those with `calls` and `confirmed`."""
    minutes = recorded_minutes(files, checked[checked["label"] == label]).dropna(subset="clock")
    by_hour = minutes.assign(minutes=1).groupby(minutes["clock"].dt.hour.rename("hour"))
    return by_hour[["minutes", "calls", "confirmed"]].sum().reindex(range(24), fill_value=0)


def _recorded_nights(files: pd.DataFrame) -> list[tuple[str, str]]:
    """Each site and night that a recording reaches into, whether or not it was analysed."""
    last = (files["duration"].to_numpy(float) - 1).clip(min=0)
    owner, step = _spread(np.ceil(last / _HALF_A_DAY).astype(int) + 1)
    moments = files[["file", "site"]].iloc[owner].reset_index(drop=True)
    moments = with_clock(moments.assign(start=np.minimum(step * _HALF_A_DAY, last[owner])), files)
    return list(zip(moments["site"], night_of(moments["clock"]), strict=True))


def _spread(counts: Integers) -> tuple[Integers, Integers]:
    """Each index as often as its count, and beside it 0, 1, 2... within that index."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def _all_nights(seen: set[str]) -> list[str]:
    dates = pd.to_datetime(sorted(seen - {NO_DATE}))
    nights = set(seen)
    for earlier, later in pairwise(dates):
        if later - earlier <= _LONGEST_LISTED_GAP:
            nights.update(pd.date_range(earlier, later).strftime("%Y-%m-%d"))
    return sorted(nights)
