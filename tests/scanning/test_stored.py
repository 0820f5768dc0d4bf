import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from archesong import scan
from archesong.errors import BadFileError
from archesong.survey import Scan
from archesong.survey.exports import write_tables
from archesong.survey.sites import sites_by_rule
from tests.scanning.fields import FROG, tables

FIXTURE = Path(__file__).parents[1] / "fixtures" / "scan-1"


@pytest.fixture
def stored(scanned, tmp_path):
    return Scan(shutil.copytree(scanned.folder, tmp_path / "copy"))


def test_the_first_format_still_gives_the_same_tables(tmp_path):
    shutil.copy(FIXTURE / "scan.sqlite", tmp_path)
    write_tables(Scan(tmp_path))
    assert tables(tmp_path) == tables(FIXTURE)


def test_a_newer_a_damaged_or_no_scan_is_named(stored):
    file = stored.folder / "scan.sqlite"
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(BadFileError, match="newer Archesong"):
        Scan(stored.folder)
    file.write_bytes(b"nonsense" * 200)
    with pytest.raises(BadFileError, match="damaged"):
        Scan(stored.folder)
    file.unlink()
    with pytest.raises(BadFileError, match="holds no scan"):
        Scan(stored.folder)


def test_a_table_of_the_users_own_is_not_overwritten(model, survey, tmp_path):
    (own := tmp_path / "files.csv").write_text(text := f"file\n{min(survey.glob('wood/*'))}\n")
    with pytest.raises(BadFileError, match="would be overwritten"):
        scan(model, own, tmp_path)
    assert (list(tmp_path.iterdir()), own.read_text("utf-8")) == ([own], text)


def test_clock_times_wait_for_a_zone(stored):
    assert stored.events()["clock"].isna().all()
    assert "time zone" in stored.files()["no_clock"][0]

    stored.set_zone("Europe/Berlin")
    assert stored.files()["clock"][0].isoformat() == "2026-05-01T22:00:00+02:00"
    assert stored.files()["no_clock"][0] == ""

    stored.set_zone("Europe/Berlin", recorder_zone="UTC")
    first = stored.events().iloc[0]
    elapsed = first.clock - pd.Timestamp("2026-05-02T00:00:00+02:00")
    assert elapsed.total_seconds() == pytest.approx(first.start, abs=0.001)


def test_sites_follow_a_rule_and_can_be_edited(stored):
    assert set(stored.events()["site"]) == {"pond", "wood"}
    stored.set_sites({stored.files()["file"][0]: " Far  pond"})
    assert stored.files()["site"][:3].tolist() == ["Far pond", "pond", "wood"]
    assert stored.events()["site"][0] == "Far pond"
    stored.set_site_rule("recorder")
    assert set(stored.events()["site"]) == {"A1", "B2"}


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("auto", ["north", "northeast", "R3", "season"]),
        (2, ["may", "northeast", "season", "season"]),
        ("recorder", ["R1", "northeast", "R3", "season"]),
    ],
)
def test_site_rules(rule, expected):
    names = ("north/may/a.wav", "northeast/b.wav", "c.wav", "d.wav")
    files = [f"/data/season/{name}" for name in names]
    assert sites_by_rule(files, ["R1", "", "R3", ""], rule) == expected


def test_a_threshold_can_be_for_one_class(stored):
    before = stored.detections()
    stored.set_thresholds({FROG: 1})
    kept = before[(before["label"] != FROG) | (before["confidence"] == 1)]
    assert len(kept) < len(before)
    assert stored.detections().equals(kept.reset_index(drop=True))
