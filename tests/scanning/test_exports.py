import csv
import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
import soundfile

from archesong import load_dataset, scan
from archesong.cli import main
from archesong.datasets import read_annotations
from archesong.survey.exports import CLIP_MARGIN, detections_csv, export_zip
from tests.scanning.fields import FROG, WHISTLER, write_field


def unpacked(kind, table, files, folder):
    zipfile.ZipFile(io.BytesIO(export_zip(kind, table, files))).extractall(folder)
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_crowsetta_reads_raven_tables_and_audacity_labels(scanned, tmp_path):
    crowsetta = pytest.importorskip("crowsetta")
    table, files = scanned.detections(), scanned.files()
    ravens = unpacked("raven", table, files, tmp_path / "raven")
    tracks = unpacked("audacity", table, files, tmp_path / "audacity")
    assert ravens[0].match("raven/pond/A1_20260501_220000.Table.1.selections.txt")
    for (_, rows), raven, track in zip(table.groupby("file"), ravens, tracks, strict=True):
        places = rows[["start", "end", "low_hz", "high_hz"]].to_numpy()
        for boxes in (
            crowsetta.formats.bbox.Raven.from_file(raven).to_bbox(),
            crowsetta.formats.bbox.AudBBox.from_file(track).to_bbox(),
        ):
            assert [box.label for box in boxes] == rows["label"].tolist()
            read = [(box.onset, box.offset, box.low_freq, box.high_freq) for box in boxes]
            np.testing.assert_allclose(read, places)


def test_clips_are_the_audio_and_form_a_dataset(scanned, tmp_path):
    table = scanned.detections().query("1 < start < 30")[:6]
    clips = unpacked("clips", table, scanned.files(), tmp_path)
    assert sorted(e.label for e in load_dataset(tmp_path).examples) == sorted(table["label"])
    row = table.iloc[0]
    (clip,) = [file for file in clips if file.name.endswith(f"_{row.start:.2f}s.wav")]
    samples, rate = soundfile.read(clip)
    first, last = (round(t * rate) for t in (row.start - CLIP_MARGIN, row.end + CLIP_MARGIN))
    np.testing.assert_allclose(samples, soundfile.read(row.file)[0][first:last], atol=0.002)


def test_labels_stay_text_and_inside_the_zip(scanned, tmp_path):
    label = "=1+1/../../x\tà"
    table = scanned.detections()[:1].assign(label=label, verdict="confirmed")
    (row,) = csv.DictReader(io.StringIO(detections_csv(table)))
    assert (row["label"], row["verdict"], row["clock"]) == (f"'{label}", "confirmed", "")
    (name,) = zipfile.ZipFile(io.BytesIO(export_zip("clips", table, scanned.files()))).namelist()
    assert name.count("/") == 1
    (raven,) = unpacked("raven", table, scanned.files(), tmp_path)
    assert raven.read_text("utf-8").splitlines()[1].endswith("\tconfirmed")
    assert [mark.label for mark in read_annotations(raven)] == [label.replace("\t", " ")]


def test_recordings_of_one_name_get_a_file_each(model, tmp_path):
    for name in ("a.wav", "a.flac", "b/a.wav"):
        write_field(tmp_path / "in" / name, 4, [(FROG, 1)])
    stored = scan(model, tmp_path / "in", tmp_path / "out")
    (tmp_path / "in/a.wav").unlink()
    assert len(unpacked("audacity", stored.detections(), stored.files(), tmp_path / "labels")) == 3
    clips = unpacked("clips", stored.detections(), stored.files(), tmp_path / "clips")
    assert [file.parent.name for file in clips] == ["not exported", FROG, FROG]


def test_names_that_a_disk_would_refuse_or_confuse(scanned, tmp_path):
    labels = ["song?", "song*", "AUX", "not exported"]
    table, files = scanned.detections()[:4].assign(label=labels), scanned.files()
    clips = unpacked("clips", table, files, tmp_path / "clips")
    folders = {"song_", "song_ 2", "AUX_", "not exported 2"}
    assert {clip.parent.name for clip in clips} == folders

    path = f"/pond  1/{'池' * 80}.wav"
    files = files[:1].assign(file=path, name=path)
    (raven,) = unpacked("raven", table.assign(file=path), files, tmp_path / "raven")
    assert {mark.file for mark in read_annotations(raven)} == {str(Path(path))}


def run(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["scan", *map(str, arguments)])
    return stopped.value.code


def test_the_command(model_file, tmp_path, capsys):
    folder = tmp_path / "in"
    write_field(folder / "pond/X_20260501_220000.wav", 8, [(FROG, 1), (WHISTLER, 5)])
    out, options = folder / "results", ["--zone", "UTC-5", "--export", "clips", "--jobs", 1]
    assert run(model_file, folder, "-o", out, *options) == 0
    header, frog, _ = (out / "detections.csv").read_text("utf-8").splitlines()
    assert header == "file,start,end,label,confidence,site,clock,low_hz,high_hz"
    assert FROG in frog and ",2026-05-01T22:00:0" in frog and "-05:00," in frog
    assert len(list(out.glob("clips/*/*.wav"))) == 2

    (folder / "bad.wav").touch()
    thresholds = ["--threshold", f"{FROG}=0", "--threshold", 1]
    assert run(model_file, folder, "-o", out, *thresholds, "--export", "clips") == 1
    printed = capsys.readouterr()
    assert "bad.wav: is empty" in printed.err and "Scanned 1 of 2" in printed.err
    assert not printed.out
    assert [len(list(out.glob(f"{name}/*/*.wav"))) for name in ("clips", "clips 2")] == [2, 1]

    assert run(model_file, folder / "bad.wav", "-o", tmp_path / "none") == 2
    assert run(model_file, folder, "-o", out, "--threshold", "high") == 2
    assert run(model_file, folder, "-o", out, "--export", "pdf") == 2
    assert run(model_file, folder, "-o", folder / "bad.wav") == 2
