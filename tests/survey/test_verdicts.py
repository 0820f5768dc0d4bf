import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from archesong.datasets import Dataset, Example
from archesong.datasets.identity import audio_id
from archesong.errors import BadFileError, SettingError
from archesong.survey.checked import checked_list, with_answers
from archesong.survey.retraining import with_verdicts
from archesong.survey.verdicts import Verdict, VerdictStore
from tests.recordings import chirps, write

FIXTURES = Path(__file__).parents[1] / "fixtures"
BAND = (500.0, 2000.0)


@pytest.fixture
def store(tmp_path):
    return VerdictStore(tmp_path / "workspace" / "verdicts.sqlite")


@pytest.fixture
def pond(tmp_path):
    return write(tmp_path / "pond.wav")


def events(*rows):
    table = pd.DataFrame(rows, columns=["start", "end", "label", "confidence"]).astype(
        {"start": float, "end": float}
    )
    return table.assign(file="a.wav", site="pond", clock=pd.NaT, low_hz=500.0, high_hz=2000.0)


def test_the_latest_verdict_holds_and_undo_brings_back_the_one_before(store, pond):
    assert store.about([pond]) == []
    first = Verdict(pond, 1, 2, "frog", "confirmed", BAND)
    other = Verdict(pond, 1, 2, "toad", "unsure")
    second = Verdict(pond, 1.1, 2.2, "frog", "rejected", BAND, instead="gate")
    store.add([first, other])
    numbers = store.add([second])
    assert VerdictStore(store.path).about([pond]) == [other, second]
    store.remove(numbers)
    assert store.about([pond]) == [first, other]


def test_verdicts_follow_the_audio_and_not_its_name(store, pond, tmp_path):
    store.add([Verdict(pond, 0, 1, "frog", "confirmed")])
    moved = pond.rename(tmp_path / "renamed.wav")
    assert [v.file for v in store.about([moved])] == [moved.as_posix()]
    assert len(store.about([pond])) == 1, "an unplugged disk keeps its results"
    write(pond, chirps(seed=1))
    assert store.about([pond]) == []


def test_a_scan_has_the_verdicts_on_the_audio_that_it_noted(store, pond):
    noted = {pond.as_posix(): audio_id(pond)}
    store.add([before := Verdict(pond, 0, 0.3, "frog", "confirmed")])
    pond.write_bytes(pond.read_bytes() + b"guan" + bytes(4))
    store.add([Verdict(pond, 0.5, 1, "frog", "rejected")])
    assert store.about(noted) == [before]


def test_two_tabs_lose_nothing_and_undo_only_their_own(store, pond):
    def tab(label):
        own = VerdictStore(store.path)
        for second in range(12):
            numbers = own.add([Verdict(pond, second, second + 1, label, "confirmed")])
            if second % 2:
                own.remove(numbers)
            own.about([pond])

    with ThreadPoolExecutor() as pool:
        list(pool.map(tab, "abcd"))
    kept = {(verdict.label, verdict.start) for verdict in store.about([pond])}
    assert kept == {(label, second) for label in "abcd" for second in range(0, 12, 2)}


def test_an_undo_that_is_repeated_takes_no_later_verdict(store, pond):
    numbers = store.add([Verdict(pond, 0, 1, "frog", "confirmed")])
    store.remove(numbers)
    store.add([Verdict(pond, 2, 3, "frog", "confirmed")])
    store.remove(numbers)
    assert len(store.about()) == 1


def test_version_1_still_opens(tmp_path):
    old = VerdictStore(shutil.copy(FIXTURES / "verdicts-1.sqlite", tmp_path))
    audio = FIXTURES / "triller.flac"
    assert old.about([audio]) == [
        Verdict(audio, 0.25, 1.0, "fast triller", "confirmed", (4000.0, 6500.0)),
        Verdict(audio, 1.5, 2.0, "fast triller", "rejected", BAND, instead="grenouille d’été"),
        Verdict(audio, 0.0, 2.0, "frog", "unsure"),
    ]


def test_bad_files_and_bad_verdicts_are_named(store, pond, tmp_path):
    good = Verdict(pond, 0, 1, "frog", "confirmed")
    store.add([good])
    with pytest.raises(BadFileError, match="no such file"):
        store.add([good, Verdict(tmp_path / "gone.wav", 0, 1, "frog", "rejected")])
    assert store.about() == [good]
    with closing(sqlite3.connect(store.path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(BadFileError, match="newer Archesong"):
        store.add([good])
    store.path.write_text("not a database" * 20)
    with pytest.raises(BadFileError, match="damaged"):
        store.about()
    for arguments in [(0, 1, "frog", "yes"), (1, 1, "frog", "unsure")]:
        with pytest.raises(SettingError):
            Verdict(pond, *arguments)


def test_verdicts_outlive_the_bounds_that_one_model_drew():
    verdicts = [
        Verdict("a.wav", 10, 11, "frog", "confirmed"),
        Verdict("a.wav", 20, 21, "frog", "rejected"),
        Verdict("a.wav", 30, 40, "frog", "rejected"),
        Verdict("a.wav", 50, 60, "frog", "confirmed"),
    ]
    expected = {
        (10.2, 11.3, "frog"): "confirmed",
        (5, 15, "frog"): "confirmed",  # it holds the confirmed call
        (10, 11, "toad"): "unchecked",
        (19.9, 21.1, "frog"): "rejected",
        (16, 26, "frog"): "unchecked",  # nine of its seconds were never heard
        (33, 34, "frog"): "rejected",
        (53, 54, "frog"): "unchecked",  # the call may lie elsewhere in those ten seconds
    }
    answered = with_answers(events(*[(*key, 0.5) for key in expected]), verdicts)
    assert answered["verdict"].tolist() == list(expected.values())


def test_a_verdict_on_a_chorus_above_a_call_is_not_one_on_the_call(store, pond):
    call = Verdict(pond, 1, 2, "frog", "confirmed", BAND)
    insects = Verdict(pond, 0.5, 2, "frog", "rejected", (5000.0, 8000.0))
    store.add([call, insects])
    found = events((1, 2, "frog", 0.9)).assign(file=call.file)
    assert with_answers(found, store.about([pond]))["verdict"].tolist() == ["confirmed"]


def test_the_checked_list_keeps_all_that_was_confirmed():
    found = events((0, 1, "frog", 0.9), (2, 3, "frog", 0.1), (4, 5, "frog", 0.1), (6, 7, "frog", 1))
    began = pd.Timestamp("2026-05-01 22:00", tz="UTC")
    files = pd.DataFrame({"file": ["a.wav"], "site": "pond", "clock": began})
    verdicts = [
        Verdict("a.wav", 2, 3, "frog", "confirmed", BAND),
        Verdict("a.wav", 6, 7, "frog", "rejected", BAND, instead="toad"),
        Verdict("a.wav", 10, 15, "frog", "confirmed"),
        Verdict("a.wav", 20, 21, "frog", "rejected", BAND, instead="Background"),
    ]
    listed = checked_list(found, found["confidence"] > 0.5, files, verdicts)
    assert listed[["start", "label", "verdict"]].to_numpy().tolist() == [
        [0, "frog", "unchecked"],
        [2, "frog", "confirmed"],
        [6, "frog", "rejected"],
        [6, "toad", "confirmed"],
        [10, "frog", "confirmed"],
    ]
    assert listed["confidence"].isna().tolist() == [False, False, False, True, True]
    assert listed["clock"].iloc[-1] == began + pd.Timedelta(seconds=10)


@pytest.mark.parametrize("other", ["noise", "toad"])
def test_what_a_review_teaches(other):
    dataset = Dataset((Example("a.wav", "frog", 0, 1), Example("b.wav", other, 0, 1)))
    verdicts = [
        Verdict("a.wav", 0, 1, "frog", "confirmed", BAND),  # an example already
        Verdict("a.wav", 2, 3, "frog", "rejected", BAND),
        Verdict("a.wav", 2, 3, "frog", "confirmed", BAND),  # a change of mind
        Verdict("a.wav", 4, 5, "frog", "rejected", BAND),
        Verdict("a.wav", 6, 7, "frog", "unsure", BAND),
        Verdict("a.wav", 6, 7, "toad", "rejected", BAND),  # but it may be the frog
        Verdict("a.wav", 8, 9, "frog", "rejected", BAND, instead="owl"),
        Verdict("a.wav", 20, 50, "frog", "confirmed", BAND),
        Verdict("a.wav", 60, 65, "frog", "rejected"),  # undetected audio
        Verdict("a.wav", 70, 75, "frog", "confirmed"),  # somewhere in it
        Verdict("a.wav", 71, 72, "toad", "rejected", BAND),  # perhaps here
    ]
    grown = with_verdicts(dataset, verdicts, {"a.wav": "pond", "b.wav": "ditch"})
    rest = [(4, 5, "noise"), (60, 65, "noise")] if other == "noise" else [(4, 5, "background")]
    added = [(e.start, e.end, e.label) for e in grown.examples[2:]]
    assert added == [(2, 3, "frog"), (8, 9, "owl"), (20, 30, "frog"), *rest]
    assert {(e.file.name, e.group) for e in grown.examples} == {
        ("a.wav", "pond"),
        ("b.wav", "ditch"),
    }
    one_site = with_verdicts(dataset, verdicts, {"a.wav": "pond", "b.wav": "pond"})
    assert {example.group for example in one_site.examples} == {"a.wav", "b.wav"}


def test_a_verdict_overrules_what_an_earlier_round_taught():
    kept = Example("a.wav", "frog", 0, 1)
    dataset = Dataset((kept, Example("a.wav", "frog", 2, 3), Example("a.wav", "background", 4, 5)))
    verdicts = [
        Verdict("a.wav", 0.9, 1.4, "frog", "rejected", BAND),
        Verdict("a.wav", 2, 3, "frog", "rejected", BAND),
        Verdict("a.wav", 4, 5, "frog", "confirmed", BAND),
    ]
    learnt = [(e.start, e.label) for e in with_verdicts(dataset, verdicts).examples]
    assert learnt == [(0, "frog"), (4, "frog"), (2, "background")]
