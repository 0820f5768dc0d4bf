"""Queues, thresholds and nights, on tables that are written out here."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

from archesong.plots.survey import activity_figure, nights_figure, timeline_figure
from archesong.survey import queues
from archesong.survey.checked import with_clock
from archesong.survey.nights import activity_by_hour, files_of_night, nights_csv, site_by_night
from archesong.survey.precision import misses, precision_curve, threshold_for


def recordings(*rows, zone="Europe/Berlin"):
    """Each row is a name, a site, the start in UTC and the seconds."""
    table = pd.DataFrame(rows, columns=["file", "site", "clock", "duration"])
    table["clock"] = pd.to_datetime(table["clock"], utc=True).dt.tz_convert(zone)
    return table.assign(name=table["file"], analysed=table["duration"] * 1.0, outcome="done")


def found(files, *rows):
    """Each row is a file, a start, an end and a verdict."""
    table = pd.DataFrame(rows, columns=["file", "start", "end", "verdict"])
    table = table.astype({"start": float, "end": float}).assign(label="frog", confidence=0.9)
    return with_clock(table.assign(site=table["file"].map(files.set_index("file")["site"])), files)


FILES = recordings(
    ("a", "pond", "2026-03-28 21:00", 3600),
    ("b", "pond", "2026-03-29 09:30", 3600),  # 11:30 to 12:30 on the first day of summer time
    ("c", "pond", "2026-03-31 20:00", 90),
    ("d", "=ditch", "2026-03-28 23:30", 600),
    ("e", "=ditch", "2026-03-29 20:00", 600),
    ("f", "=ditch", None, 60),
)
FILES.loc[4, ["analysed", "outcome"]] = 0, "failed"
CHECKED = found(
    FILES,
    ("a", 5, 6, "confirmed"),
    ("a", 20, 21, "unchecked"),
    ("a", 110, 185, "unchecked"),
    ("b", 1900, 1901, "unsure"),
    ("d", 1, 2, "rejected"),
    ("f", 59, 60, "confirmed"),
)


def test_site_by_night():
    table = site_by_night(FILES, CHECKED, "frog").set_index(["site", "night"])
    cells = table[["status", "hours_analysed", "minutes_with_calls", "minutes_confirmed"]]
    assert {key: tuple(row) for key, row in cells.iterrows() if row.status != "not recorded"} == {
        ("pond", "2026-03-28"): ("confirmed", 1.5, 4, 1),
        ("pond", "2026-03-29"): ("unchecked", 0.5, 1, 0),
        ("pond", "2026-03-31"): ("nothing detected", 0.025, 0, 0),
        ("=ditch", "2026-03-28"): ("nothing detected", 0.1667, 0, 0),
        ("=ditch", "2026-03-29"): ("not analysed", 0, 0, 0),
        ("=ditch", "no date"): ("confirmed", 0.0167, 1, 1),
    }
    assert table.at[("pond", "2026-03-30"), "status"] == "not recorded"
    assert files_of_night(FILES, "pond", "2026-03-29")["file"].tolist() == ["b"]
    assert files_of_night(FILES, "=ditch", "no date")["file"].tolist() == ["f"]
    text = nights_csv(FILES, CHECKED, ["frog", "toad"])
    assert "'=ditch,2026-03-28,toad,nothing detected,0.1667,10,0,0\n" in text


def test_the_time_zone_moves_nights_and_hours():
    files = FILES.assign(clock=FILES["clock"].dt.tz_convert("Australia/Adelaide"))
    table = site_by_night(files, CHECKED, "frog")
    assert table.query("site == 'pond' and night == '2026-03-29'")["hours_analysed"].item() == 1
    assert activity_by_hour(FILES, CHECKED, "frog").loc[22].tolist() == [62, 4, 1]
    assert activity_by_hour(files, CHECKED, "frog").loc[7].tolist() == [30, 4, 1]


def test_every_night_of_a_long_file_that_waits_is_not_analysed():
    files = recordings(("a", "x", "2026-05-01 22:00", 48 * 3600)).assign(analysed=0.0)
    table = site_by_night(files, CHECKED.head(0), "frog")
    assert table["night"].tolist() == ["2026-05-01", "2026-05-02", "2026-05-03"]
    assert set(table["status"]) == {"not analysed"}


def test_a_clock_that_was_never_set_adds_one_night():
    files = recordings(("a", "x", "2000-01-01 22:00", 60), ("b", "x", "2026-05-01 22:00", 60))
    assert len(site_by_night(files, CHECKED.head(0), "frog")) == 2


def test_timelines_keep_the_end_of_a_long_name():
    names = [f"Data/Lower water meadow, north_20260501_{hour}0000.wav" for hour in (21, 22)]
    files = recordings(*((name, "x", "2026-05-01 22:00", 60) for name in names))
    rows = timeline_figure(files, CHECKED.head(0)).layout.yaxis.ticktext
    assert [row[-15:] for row in rows] == ["20260501_210000", "20260501_220000"]


def test_figures_point_back_at_their_rows_and_keep_text_as_text():
    files = FILES.replace({"site": {"pond": "<b>pond</b>"}, "name": {"a": "<i>a"}})
    table = site_by_night(files, CHECKED, "frog")
    nights, timelines = nights_figure(table), timeline_figure(files, CHECKED)
    for bars in nights.data:
        assert set(table["status"].iloc[list(bars.customdata)]) == {bars.name.lower()}
    places = [place for trace in timelines.data for place in trace.customdata or ()]
    marked = [(files["file"][row], start) for row, start, is_marked in places if is_marked]
    assert sorted(marked) == sorted(zip(CHECKED["file"], CHECKED["start"], strict=True))
    moments = pd.DataFrame(place for place in places if not place[2]).groupby(0)[1]
    # All that was analysed can be opened, in steps of an hour's 150th.
    assert moments.max().to_dict() == {0: 3576, 1: 3576, 2: 72, 3: 576, 5: 48}
    for figure in (nights, timelines):
        assert "<" not in "".join(figure.layout.yaxis.ticktext)
    calls = activity_figure(activity_by_hour(FILES, CHECKED, "frog")).data[1]
    assert dict(zip(calls.x, calls.y, strict=True))[10] == 4 / 62


def test_the_hours_of_a_rare_animal_fill_their_figure():
    hours = activity_by_hour(FILES, CHECKED, "frog").assign(minutes=100, calls=10)
    assert activity_figure(hours).layout.yaxis.range[1] < 0.2


def test_the_best_of_each_night():
    rows = [(file, second, second + 1, "") for file in "abd" for second in range(5)]
    events = found(FILES, *rows).assign(confidence=np.linspace(0.1, 0.9, 15))
    best = queues.best_of_each_night(events, 2)
    assert list(zip(best["file"], best["start"], strict=True)) == [
        *[("d", 4), ("d", 3)],
        *[("b", 4), ("b", 3)],  # a and the start of b are one night
    ]


def test_a_sample_across_confidence_reaches_the_rare_bands_at_once():
    confidence = np.r_[np.full(500, 0.05), 0.45, 0.55, 0.55, 1.0]
    queue = queues.across_confidence(pd.DataFrame({"confidence": confidence, "label": "frog"}))
    assert queue["confidence"].head(6).tolist() == [1.0, 0.55, 0.45, 0.05, 0.55, 0.05]
    assert len(queue) == len(confidence)


@given(st.lists(st.tuples(st.sampled_from("cdf"), st.floats(0, 90), st.floats(0.1, 30))))
def test_undetected_audio_is_exactly_what_no_detection_touches(spans):
    files = FILES[FILES["file"] >= "c"]
    detections = found(files, *[(file, at, at + length, "") for file, at, length in spans])
    everything, all_hours = queues.undetected_sample(files, detections, "toad")
    assert (everything["end"] - everything["start"]).sum() == pytest.approx(750)
    assert all_hours == pytest.approx(750 / 3600)
    sample, hours = queues.undetected_sample(files, detections, "frog")
    untouched = [
        (row.file, row.start)
        for row in everything.itertuples()
        if not any(f == row.file and at < row.end and row.start < at + n for f, at, n in spans)
    ]
    assert list(zip(sample["file"], sample["start"], strict=True)) == untouched
    assert hours == pytest.approx(len(untouched) * 5 / 3600)


def test_a_threshold_gives_the_precision_that_was_asked_for():
    reached = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        confidence = random.beta(0.7, 1.5, 3000)
        right = random.random(3000) < expit(1.5 * logit(confidence) - 0.5)
        events = pd.DataFrame({"confidence": confidence, "label": "frog", "right": right})
        queue = queues.across_confidence(events, seed)
        queue["verdict"] = np.where(queue["right"], "confirmed", "rejected")
        queue.loc[96:, "verdict"] = "unchecked"
        threshold = threshold_for(precision_curve(queue), 0.9)
        kept = confidence >= threshold.confidence
        assert kept.sum() == threshold.detections
        reached.append(right[kept].mean())
    assert 0.88 < np.median(reached) < 0.95
    assert np.quantile(reached, 0.1) > 0.82


def test_few_verdicts_promise_little():
    def curve(n_confirmed):
        verdicts = ["confirmed"] * n_confirmed + ["unchecked"] * (1000 - n_confirmed)
        confidence = np.r_[np.linspace(0.8, 0.9, n_confirmed), np.linspace(0, 1, 1000)][:1000]
        return precision_curve(pd.DataFrame({"confidence": confidence, "verdict": verdicts}))

    assert threshold_for(curve(9), 0.5) is None
    assert threshold_for(curve(10), 0.95) is None
    assert threshold_for(curve(10), 0.5).confidence == 0.8, "nothing lower was ever heard"


def test_misses_count_only_what_was_heard_in_order():
    heard = ["confirmed"] * 2 + ["unsure"] + ["rejected"] * 18
    estimate = misses(pd.DataFrame({"verdict": [*heard, "unchecked", "confirmed"]}))
    assert estimate == pytest.approx((20, 2, 0.0279, 0.3010), abs=1e-4)
    assert misses(pd.DataFrame({"verdict": ["unchecked", "confirmed"]})) is None
