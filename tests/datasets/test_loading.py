"""Folders and tables as datasets."""

import shutil
import unicodedata
from collections import Counter

import numpy as np
import pytest

from archesong.datasets import (
    Example,
    NoExamplesError,
    folders,
    load_dataset,
    load_inputs,
    map_clips,
    split_units,
)
from archesong.errors import BadFileError
from tests.recordings import RATE, chirps, write


def lay_out(folder, *names):
    for seed, name in enumerate(names):
        write(folder / name, chirps(seed=seed), format="WAV")
    return folder


def labels_of(dataset, folder):
    return {e.file.relative_to(folder).as_posix(): e.label for e in dataset.examples}


def test_nested_and_foreign_names_are_all_found_and_clutter_is_not(tmp_path):
    expected = {
        "frog/site1/a.WAV": "frog",
        "frog/site2/a.WAV": "frog",
        "画眉/录音.wav": "画眉",
        "Grünfink/a.mpga": "Grünfink",
        "unknown/a.wav": None,
    }
    lay_out(tmp_path, *expected, "frog/._a.wav", "__MACOSX/frog/a.wav")
    for name in (".DS_Store", "frog/CONFIG.TXT", "notes.txt"):
        (tmp_path / name).write_text("Gain: medium\n")
    dataset = load_dataset(tmp_path)
    assert labels_of(dataset, tmp_path) == expected
    assert (dataset.classes, dataset.skipped) == (("Grünfink", "frog", "画眉"), ())


def test_a_wrapping_folder_and_split_folders_are_no_classes(tmp_path):
    lay_out(tmp_path, "all/train/frog/a.wav", "all/train/toad/a.wav", "all/test/frog/b.wav")
    dataset = load_dataset(tmp_path)
    assert [example.label for example in dataset.examples] == ["frog", "frog", "toad"]
    assert dataset.splits == {"split": ("test", "train", "train")}


def test_each_bad_file_is_named_with_its_cause_and_costs_no_other(tmp_path):
    header = (lay_out(tmp_path, "frog/good.wav") / "frog/good.wav").read_bytes()[:44]
    bad = {"empty.wav": b"", "header.wav": header, "text.wav": b"a note", "night.w4v": b"RIFF"}
    for name, content in bad.items():
        (tmp_path / "frog" / name).write_bytes(content)
    dataset = load_dataset(tmp_path)
    assert labels_of(dataset, tmp_path) == {"frog/good.wav": "frog"}
    assert {item.file: item.cause for item in dataset.skipped} == {
        "frog/empty.wav": "is empty (0 bytes)",
        "frog/header.wav": "has a header but no audio",
        "frog/text.wav": "is not a recording, or its header is damaged",
        "frog/night.w4v": "is in a recorder's own format: convert it to WAV",
    }
    (tmp_path / "frog/good.wav").unlink()
    with pytest.raises(NoExamplesError, match=r"frog/empty\.wav: is empty.*and 1 more"):
        load_dataset(tmp_path)


def test_spellings_of_one_label_or_group_are_one(tmp_path):
    lay_out(tmp_path, *(f"{n}.wav" for n in range(5)))
    apart = unicodedata.normalize("NFD", "Grün")
    rows = ["Grün,north", " GRÜN ,North", f"{apart},south", "Grün,south", "0,west"]
    lines = (f"{n}.wav,{row}\n" for n, row in enumerate(rows))
    (tmp_path / "t.csv").write_text("file,label,group\n" + "".join(lines), encoding="utf-8")
    dataset = load_dataset(tmp_path / "t.csv")
    assert dataset.classes == ("0", "Grün")
    assert split_units(dataset.examples).tolist() == [0, 0, 1, 1, 2]


def test_a_tables_paths_may_be_another_computers_but_are_never_guessed(tmp_path):
    lay_out(tmp_path, "site1/a.wav", "site2/a.wav", "site2/b.WAV")
    rows = ["site1\\a.wav,1", "D:\\field\\site2\\a.wav,2", "B.wav,3", "a.wav,4", "site3/b.WAV,5"]
    (tmp_path / "t.csv").write_text("file,label\n" + "\n".join(rows))
    dataset = load_dataset(tmp_path / "t.csv")
    assert labels_of(dataset, tmp_path) == {
        "site1/a.wav": "1",
        "site2/a.wav": "2",
        "site2/b.WAV": "3",
    }
    assert [item.cause for item in dataset.skipped] == [
        "could mean several recordings (site1/a.wav, site2/a.wav)",
        "no such file",
    ]


def test_annotations_beside_recordings_overrule_the_folders(tmp_path):
    lay_out(tmp_path, "north/a.wav", "south/a.wav", "south/b.wav")
    header = "Selection\tBegin Time (s)\tEnd Time (s)\tSpecies\n"
    (tmp_path / "north/a.Table.1.selections.txt").write_text(f"{header}1\t0.1\t0.4\twren\n")
    (tmp_path / "south/a_labels.txt").write_text("0.5\t0.5\ttoad\n7\t8\ttoad\n")
    dataset = load_dataset(tmp_path)
    assert [(e.file.parent.name, e.label, e.start, e.end) for e in dataset.examples] == [
        ("north", "wren", 0.1, 0.4),
        ("south", "toad", 0.25, 0.75),
        ("south", None, None, None),
    ]
    assert [item.cause for item in dataset.skipped] == ["ends before the call marked at 7 s"]


def test_a_real_recording_with_its_audacity_labels(shared_data):
    dataset = load_dataset(shared_data / "formats/audacity")
    assert Counter(example.label for example in dataset.examples) == {"SP": 14, "CRER": 4}
    assert [item.cause for item in dataset.skipped] == [
        "has no recording of its name beside it"
    ] * 2


def test_a_folder_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "MAX_FILES", 2)
    with pytest.raises(BadFileError, match="more than 2 files"):
        load_dataset(lay_out(tmp_path, "a.wav", "b.wav", "c.wav"))


def test_the_id_follows_the_content_and_not_the_place(tmp_path):
    here = lay_out(tmp_path / "here", "frog/a.wav", "toad/a.wav")
    there = shutil.copytree(here, tmp_path / "there")
    assert load_dataset(here).id == load_dataset(there).id
    write(there / "toad/a.wav", chirps(seed=9))
    assert load_dataset(here).id != load_dataset(there).id


def test_the_same_audio_under_two_names_is_one_unit(tmp_path):
    sound, other = chirps(2), chirps(2, seed=1)
    files = [
        write(tmp_path / "a.wav", sound),
        write(tmp_path / "other.wav", other),
        shutil.copy(tmp_path / "a.wav", tmp_path / "copy.wav"),
        write(tmp_path / "stereo.wav", np.column_stack([sound, sound])),
        write(tmp_path / "a.flac", sound),
        write(tmp_path / "a.mp3", sound),
        write(tmp_path / "same start.wav", np.concatenate([other[:RATE], sound[:RATE] / 2])),
    ]
    assert split_units(map(Example, files)).tolist() == [0, 1, 0, 0, 0, 0, 2]


def test_marked_calls_read_together_are_those_read_alone(tmp_path):
    file = write(tmp_path / "a.flac", chirps(20))
    spans = [(19.5, 21), (0, 0.3), (5, 6), (5.5, 5.7), (25, 26)]
    examples = [Example(file, "a", start, end) for start, end in spans]
    *clips, beyond = map_clips(lambda clip: clip, examples, margin=1)
    for example, clip in zip(examples, clips, strict=False):
        alone = example.read(1)
        assert (clip.offset, clip.start, clip.end) == (alone.offset, alone.start, alone.end)
        np.testing.assert_array_equal(clip.samples, alone.samples)
    assert clips[0].end == 20
    assert beyond.cause == "ends before the call marked at 25 s"


def test_inputs_keep_their_order_and_their_faults(tmp_path):
    lay_out(tmp_path, "z.wav", "night/b.wav", "night/a.wav")
    (tmp_path / "t.csv").write_text("file,start,end\nz.wav,0,x\nz.wav,0,0.5\n")
    inputs = load_inputs(tmp_path / name for name in ("z.wav", "t.csv", "night"))
    assert [(e.file.name, bool(e.fault)) for e in inputs] == [
        ("z.wav", False),
        ("t.csv", True),
        ("z.wav", False),
        ("a.wav", False),
        ("b.wav", False),
    ]
