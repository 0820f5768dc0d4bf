import os

import numpy as np
import pytest

from archesong import scan, train
from archesong.datasets import Example
from archesong.errors import BadFileError, SettingError
from archesong.sound.synthesis import VOICES, background_noise
from archesong.survey.blocks import Block
from archesong.survey.trial import try_sample
from archesong.threads import limit_threads
from tests.recordings import write
from tests.scanning.fields import (
    FROG,
    RATE,
    TRILLER,
    WHISTLER,
    assert_found,
    field,
    tables,
    write_field,
)


@pytest.mark.parametrize(("block_seconds", "threads"), [(3.7, 3), (1200, 1)])
def test_blocks_and_workers_change_nothing(
    model, survey, scanned, tmp_path, block_seconds, threads
):
    with limit_threads(threads):
        scan(model, survey, tmp_path, block_seconds=block_seconds)
    assert tables(tmp_path) == tables(scanned.folder)


@pytest.mark.parametrize("rate", [RATE, 48_000])
def test_calls_at_block_edges_and_at_both_ends_are_found_once(model, tmp_path, rate):
    calls = [(FROG, 0), (WHISTLER, 9.6), (TRILLER, 20.0), (FROG, 29.95), (WHISTLER, -0.01)]
    truth = write_field(tmp_path / "a.wav", 40, calls, rate=rate)
    found = scan(model, tmp_path / "a.wav", tmp_path / "out", block_seconds=10).detections()
    assert_found(found, truth)
    frog, whistler = found.iloc[0], found.iloc[1]
    assert frog.low_hz < 1500 < frog.high_hz and 2000 < whistler.low_hz < 3400 < whistler.high_hz


def test_two_species_at_once_or_in_quick_turn_are_both_found(model, tmp_path):
    calls = [(FROG, 3), (TRILLER, 3.1), (TRILLER, 9), (FROG, 9.4), (WHISTLER, 15), (TRILLER, 16)]
    truth = write_field(tmp_path / "a.wav", 20, calls)
    assert_found(scan(model, tmp_path / "a.wav", tmp_path / "out").detections(), truth)


def test_calls_in_a_bout_are_one_event(model, tmp_path):
    truth = write_field(tmp_path / "a.wav", 15, [(FROG, 2), (FROG, 3.4), (FROG, 4.8), (FROG, 11)])
    found = scan(model, tmp_path / "a.wav", tmp_path / "out").detections()
    assert_found(found, [(FROG, truth[0][1], truth[2][2]), truth[3]])


def chorus(calls_a_second, seed=0):
    random = np.random.default_rng(seed)
    samples = background_noise("quiet", 40, rate=RATE, seed=0)
    level, frogs = samples.std(), [VOICES[FROG].individual(random) for _ in range(8)]
    songs = [frog.sing(RATE, random) for frog in frogs]
    for number, first in enumerate(random.integers(len(samples), size=40 * calls_a_second)):
        song = songs[number % len(songs)]
        samples[np.arange(first, first + len(song)) % len(samples)] += level * song / song.std()
    return samples / np.abs(samples).max()


@pytest.mark.parametrize(("calls_a_second", "table"), [(2, "detections"), (25, "candidates")])
def test_a_chorus_that_fills_a_file_is_found(model, tmp_path, calls_a_second, table):
    """One that has blurred into a band of noise no longer resembles the single calls."""
    write(tmp_path / "a.wav", chorus(calls_a_second), RATE)
    found = getattr(scan(model, tmp_path / "a.wav", tmp_path / "out"), table)()
    assert set(found["label"]) == {FROG}
    assert 25 < (found["end"] - found["start"]).sum() < 44


def test_a_steady_chorus_is_detected_by_a_model_that_learnt_one(calls, tmp_path):
    write(file := tmp_path / "a.wav", chorus(25), RATE)
    write(known := tmp_path / "known.wav", chorus(20, seed=1), RATE)
    examples = [Example(known, "chorus", start, start + 4) for start in range(0, 40, 10)]
    found = scan(train(calls.extended(examples)), file, tmp_path / "out").detections()
    assert set(found["label"]) == {"chorus"}
    assert (found["end"] - found["start"]).sum() == pytest.approx(40, abs=1)


def test_silence_and_noise_hold_nothing(model, tmp_path):
    write(tmp_path / "in/silence.wav", np.zeros(20 * RATE, np.float32), RATE)
    write(tmp_path / "in/blip.wav", np.ones(5, np.float32) / 2, RATE)
    write(tmp_path / "in/slow.wav", field(20, [], rate=1000)[0], 1000)
    for kind in ("quiet", "wind", "rain"):
        write(tmp_path / f"in/{kind}.wav", background_noise(kind, 30, rate=RATE, seed=3), RATE)
    stored = scan(model, tmp_path / "in", tmp_path / "out")
    assert set(stored.files()["outcome"]) == {"done"}
    assert stored.detections().empty


def test_bad_files_are_named_and_cost_no_other(model, tmp_path):
    folder = tmp_path / "in"
    truth = write_field(folder / "青蛙 é.WAV", 8, [(FROG, 3)])
    whole = (folder / "青蛙 é.WAV").read_bytes()
    (folder / "empty.wav").touch()
    (folder / "header.wav").write_bytes(whole[:44])
    (folder / "text.wav").write_text("not audio at all")
    (folder / "._x.wav").write_text("clutter")
    (folder / "cut.wav").write_bytes(whole[: len(whole) * 3 // 4])
    samples, _ = field(60, [(FROG, 2)])
    samples[-100] = np.nan
    write(folder / "nan.wav", samples, RATE, subtype="FLOAT")

    stored = scan(model, [folder, tmp_path / "gone.wav"], tmp_path / "out", block_seconds=10)
    files = stored.files().set_index("name")
    causes = files["cause"][files["outcome"] == "failed"].to_dict()
    expected = {"in/empty.wav": "0 bytes", "in/header.wav": "no audio", "in/nan.wav": "NaN"}
    expected |= {"in/text.wav": "not a recording", "gone.wav": "no such file"}
    assert causes.keys() == expected.keys()
    assert all(expected[name] in cause for name, cause in causes.items())
    analysed = files["analysed"][files["outcome"] == "done"].to_dict()
    assert analysed == pytest.approx({"in/cut.wav": 6, "in/青蛙 é.WAV": 8}, abs=0.01)
    assert_found(stored.detections(), 2 * truth)


def test_a_cut_off_flac_counts_only_what_it_holds(model, tmp_path):
    truth = write_field(file := tmp_path / "a.flac", 100, [(FROG, 3)])
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 4])
    stored = scan(model, file, tmp_path / "out", block_seconds=20)
    assert stored.files()["analysed"].item() == pytest.approx(25, abs=2)
    assert_found(stored.detections(), truth)


@pytest.mark.skipif(os.name == "nt", reason="names on Windows are always text")
def test_a_name_that_is_not_text_fails_alone(model, tmp_path):
    write_field(tmp_path / "in/a.wav", 4, [(FROG, 1)])
    (tmp_path / "in" / os.fsdecode(b"b\xff.wav")).touch()
    files = scan(model, tmp_path / "in", tmp_path / "out").files()
    assert files["outcome"].tolist() == ["done", "failed"] and "rename" in files["cause"][1]


def test_no_more_than_a_block_is_read_at_once(model, survey, tmp_path, monkeypatch):
    lengths, read = [], Block.read

    def measured(block, context, room):
        clip = read(block, context, room)
        lengths.append(clip.end - clip.start - 2 * context)
        return clip

    monkeypatch.setattr(Block, "read", measured)
    scan(model, survey / "pond/A1_20260501_220000.wav", tmp_path, block_seconds=25)
    assert max(lengths) == pytest.approx(25, abs=0.01)


def test_a_table_names_the_files_to_scan(model, survey, tmp_path):
    file = survey / "wood/B2_20260502_000000.wav"
    (tmp_path / "list.csv").write_text(f"file,start,end\n{file},0,1\n{file},2,3\n")
    files = scan(model, tmp_path / "list.csv", tmp_path / "out").files()
    assert files[["file", "analysed"]].to_numpy().tolist() == [[file.as_posix(), 6]]


def test_a_paper_method_scans_too(calls, tmp_path):
    truth = write_field(tmp_path / "a.wav", 12, [(FROG, 2), (WHISTLER, 7)])
    model = train(calls, "conv-codes", settings={"n_atoms": 10})
    assert_found(scan(model, tmp_path / "a.wav", tmp_path / "out").detections(), truth)


@pytest.mark.parametrize(
    "setting",
    [
        {"threshold": 1.5},
        {"threshold": float("nan")},
        {"threshold": {"heron": 0.5}},
        {"zone": "Middle/Earth"},
        {"sites": "-1"},
        {"block_seconds": 0},
    ],
)
def test_a_bad_setting_is_refused_before_anything_is_written(model, survey, tmp_path, setting):
    with pytest.raises(SettingError):
        scan(model, survey, tmp_path / "out", **setting)
    assert not (tmp_path / "out").exists()


def test_nothing_to_scan_is_an_error(model, tmp_path):
    with pytest.raises(BadFileError, match="holds no recordings"):
        scan(model, tmp_path, tmp_path / "out")
    with pytest.raises(BadFileError, match="no such file"):
        scan(model, tmp_path / "gone", tmp_path / "out")


def test_a_trial_samples_the_folder(model, survey, scanned, monkeypatch):
    monkeypatch.setattr("archesong.survey.trial._SECONDS_A_PLACE", 10)
    monkeypatch.setattr("archesong.survey.trial._N_PLACES", 5)
    trial = try_sample(model, survey)
    assert (len(trial.headers), trial.total_seconds) == (6, 164)
    assert 40 <= trial.sampled_seconds <= 50 and trial.needed_seconds > 0
    file, best = trial.events[0]
    same = scanned.detections().query("start < @best.end and end > @best.start")
    assert (file.as_posix(), best.label) in set(zip(same["file"], same["label"], strict=True))


def test_a_call_does_not_lend_its_name_to_the_insects_behind_it(model, tmp_path):
    samples, truth = field(16, [(FROG, 3.6), (FROG, 12)])
    hum = np.sin(2 * np.pi * 6400 * np.arange(len(samples), dtype=float) / RATE)
    write(tmp_path / "a.wav", (samples + samples.std() * hum) / 2, RATE)
    found = scan(model, tmp_path / "a.wav", tmp_path / "out").detections()
    assert_found(found[found["label"] == FROG], truth)
