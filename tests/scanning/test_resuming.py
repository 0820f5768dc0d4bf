import os
import shutil
import sqlite3
import subprocess
import sys
from dataclasses import replace

import pytest

from archesong import Cancelled, load_model, scan
from archesong.errors import BadFileError
from archesong.survey import Scan, ledger
from archesong.survey.listening import Listener
from tests.scanning.fields import FROG, WHISTLER, tables, write_field

# Stores every block at once, and hangs in the middle of a later transaction.
HANGING_SCAN = """
import sys, time
from archesong.survey import ledger, scanning
scanning._SAVING_SECONDS, store, stored = 0, ledger._store, []
def hanging(*arguments):
    stored.append(store(*arguments))
    if len(stored) == 6:
        print("hanging", flush=True)
        time.sleep(600)
    return stored[-1]
ledger._store = hanging
scanning.scan(*sys.argv[1:], block_seconds=12)
"""


@pytest.fixture
def heard(monkeypatch):
    """The seconds of each block that is scanned."""
    seconds, listen = [], Listener.listen

    def counting(listener, block):
        seconds.append(block.end - block.start)
        return listen(listener, block)

    monkeypatch.setattr(Listener, "listen", counting)
    return seconds


def test_a_killed_scan_carries_on_to_the_same_result(model_file, survey, scanned, tmp_path, heard):
    command = [sys.executable, "-c", HANGING_SCAN, model_file, survey, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "hanging\n"
            with pytest.raises(BadFileError, match="still running"):
                scan(model_file, survey, tmp_path)
        finally:
            process.kill()
    assert not Scan(tmp_path).finished and not (tmp_path / "detections.csv").exists()

    assert scan(model_file, survey, tmp_path).finished
    assert 0 < sum(heard) < 164 - 10
    assert tables(tmp_path) == tables(scanned.folder)


def test_a_cancelled_scan_keeps_its_work(model, survey, scanned, tmp_path):
    def cancel(fraction, message):
        if fraction > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        scan(model, survey, tmp_path, block_seconds=20, progress=cancel)
    assert 0 < sum(each.end - each.start for each in ledger.unscanned(tmp_path)) < 164 * 0.75
    scan(model, survey, tmp_path)
    assert tables(tmp_path) == tables(scanned.folder)


def test_a_full_disk_is_reported_and_survived(model, survey, scanned, tmp_path, monkeypatch):
    scan(model, survey / "wood", tmp_path)
    connect = sqlite3.connect

    def cramped(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 1")  # no more than it has
        return database

    with monkeypatch.context() as patch, pytest.raises(BadFileError, match="disk is full"):
        patch.setattr(sqlite3, "connect", cramped)
        # Few results would fit into the pages that are there.
        patch.setattr(ledger, "_SCORE_TYPE", "S500")
        scan(model, survey, tmp_path)
    scan(model, survey, tmp_path)
    assert tables(tmp_path) == tables(scanned.folder)


def test_a_new_threshold_needs_no_rescan(model_file, survey, scanned, tmp_path, heard):
    shutil.copytree(scanned.folder, tmp_path / "out")
    middle = scanned.detections()["confidence"].median()
    stored = scan(load_model(model_file), survey, tmp_path / "out", threshold=middle)
    assert not heard
    assert stored.detections()["confidence"].min() >= middle
    assert stored.candidates()["confidence"].max() < middle
    assert stored.events().equals(scanned.events())
    assert len(tables(stored.folder)[0].splitlines()) == 1 + len(stored.detections())


def test_another_model_or_scanner_is_refused(model, survey, scanned, tmp_path, monkeypatch):
    shutil.copytree(scanned.folder, out := tmp_path / "out")
    with pytest.raises(BadFileError, match="another model"):
        scan(replace(model, example_seconds=[0.2, 0.2, 0.2]), survey, out, threshold=0.9)
    monkeypatch.setattr("archesong.survey.identity.SCANNER_VERSION", 1000)
    with pytest.raises(BadFileError, match="another version"):
        scan(model, survey, out)
    assert tables(out) == tables(scanned.folder) and Scan(out).thresholds == scanned.thresholds


def test_only_new_changed_and_failed_files_are_scanned_again(model, tmp_path, heard):
    folder, out = tmp_path / "in", tmp_path / "out"
    write_field(folder / "same.wav", 4, [(FROG, 1)])
    write_field(folder / "changed.wav", 5, [(FROG, 1)])
    write_field(folder / "removed.wav", 6, [(FROG, 1)])
    (folder / "mended.wav").touch()
    scan(model, folder, out)
    write_field(folder / "changed.wav", 7, [(WHISTLER, 1)])
    write_field(folder / "mended.wav", 8, [(WHISTLER, 1)])
    (folder / "removed.wav").rename(tmp_path / "removed.wav")
    heard.clear()

    scan(model, folder, out)
    assert sorted(heard) == [7, 8]
    assert tables(out) == tables(scan(model, folder, tmp_path / "fresh").folder)

    (tmp_path / "removed.wav").rename(folder / "removed.wav")
    heard.clear()
    assert len(scan(model, folder, out).detections()) == 4 and not heard


def test_an_unplugged_drive_loses_nothing(model, tmp_path):
    write_field(tmp_path / "drive/a.wav", 4, [(FROG, 1)])
    before = tables(scan(model, tmp_path / "drive", tmp_path / "out").folder)
    (tmp_path / "drive").rename(tmp_path / "elsewhere")
    with pytest.raises(BadFileError, match="no such file"):
        scan(model, tmp_path / "drive", tmp_path / "out")
    assert tables(tmp_path / "out") == before


def test_recordings_in_a_new_place_are_not_scanned_again(model, tmp_path, heard):
    for seed, site in enumerate(("north", "south")):
        write_field(tmp_path / "E" / site / "a.wav", 4, [(FROG, 1 + seed)], seed)
    stored = scan(model, tmp_path / "E", tmp_path / "out")
    stored.set_sites({stored.files()["file"][1]: "Mill"})
    before = stored.events()
    shutil.copytree(tmp_path / "E", tmp_path / "F", copy_function=shutil.copy)
    write_field(tmp_path / "F/west/a.wav", 4, [(WHISTLER, 1)], 2)
    heard.clear()

    after = scan(model, tmp_path / "F", tmp_path / "out").events()
    assert heard == [4] and after["file"].str.startswith(f"{tmp_path.as_posix()}/F/").all()
    assert after[: len(before)].drop(columns="file").equals(before.drop(columns="file"))


def test_an_edit_that_keeps_the_size_is_scanned_again(model, tmp_path, heard):
    write_field(file := tmp_path / "a.wav", 4, [(FROG, 1)])
    scan(model, file, tmp_path / "out")
    os.utime(file, (0, 0))
    scan(model, file, tmp_path / "out")
    assert heard == [4, 4]


def test_another_memory_card_does_not_replace_the_results_of_the_first(model, tmp_path):
    def put_in(seed):
        for number, name in enumerate(("220000.wav", "230000.wav")):
            write_field(tmp_path / "card" / name, 4, [(FROG, 1)], seed + number)

    put_in(0)
    before = tables(scan(model, tmp_path / "card", tmp_path / "out").folder)
    put_in(2)
    with pytest.raises(BadFileError, match="another memory card"):
        scan(model, tmp_path / "card", tmp_path / "out")
    assert tables(tmp_path / "out") == before


def test_a_folder_that_was_converted_is_counted_once(model, tmp_path):
    write_field(tmp_path / "season/wav/a.wav", 4, [(FROG, 1)])
    scan(model, tmp_path / "season", tmp_path / "out")
    shutil.rmtree(tmp_path / "season/wav")
    write_field(tmp_path / "season/flac/a.flac", 4, [(FROG, 1)])
    assert len(scan(model, tmp_path / "season", tmp_path / "out").detections()) == 1


def test_the_results_of_an_archived_site_stay_while_the_season_grows(model, tmp_path):
    season, out = tmp_path / "season", tmp_path / "out"
    for seed, site in enumerate(("archived", "renamed", "west")):
        write_field(season / site / "a.wav", 4, [(FROG, 1)], seed)
    scan(model, season, out)
    shutil.rmtree(season / "archived")
    (season / "renamed").rename(season / "east")
    (season / "east/a.wav").rename(season / "east/b.wav")
    write_field(season / "west/b.wav", 4, [(FROG, 1)], 3)

    sites = scan(model, season, out).detections()["site"]
    assert sites.tolist() == ["archived", "east", "west", "west"]
    assert len(scan(model, season / "west", out).files()) == 2
