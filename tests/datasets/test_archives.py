import zipfile
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archesong.datasets import archives, load_dataset, safe_relative_path, unpack_zip
from archesong.errors import BadFileError
from tests.recordings import write


def zipped(path, entries, **claims):
    """A zip whose directory makes `claims` about its first entry."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
        for name, value in claims.items():
            setattr(archive.filelist[0], name, value)
    return path


def test_a_zip_is_a_folder_and_a_damaged_entry_costs_no_other(tmp_path):
    sound = write(tmp_path / "a.wav").read_bytes()
    names = ["pond/frog/bad.wav", "pond/frog/a.wav", "pond\\青蛙\\a.wav", "__MACOSX/pond/._a.wav"]
    path = zipped(tmp_path / "pond.zip", dict.fromkeys(names, sound), CRC=1)
    dataset = load_dataset(path, unpack_to=tmp_path / "unpacked")
    assert [example.label for example in dataset.examples] == ["frog", "青蛙"]
    assert [(item.file, item.cause) for item in dataset.skipped] == [
        ("pond/frog/bad.wav", "is damaged in the zip")
    ]


def test_a_table_in_a_zip_reaches_nothing_outside_it(tmp_path):
    outside = write(tmp_path / "private.wav")
    table = f"file,label\n{outside},a\n../../private.wav,b\n"
    with pytest.raises(BadFileError, match="no usable example"):
        load_dataset(zipped(tmp_path / "a.zip", {"t.csv": table}), unpack_to=tmp_path / "unpacked")


@pytest.mark.parametrize(
    ("name", "claims", "cause"),
    [
        ("../a.wav", {}, "leads out of its folder"),
        ("a\\..\\..\\a.wav", {}, "leads out of its folder"),
        ("/a.wav", {}, "leads out of its folder"),
        ("C:a.wav", {}, "leads out of its folder"),
        ("a/" * 40 + "a.wav", {}, "more than 32 folders deep"),
        ("a.wav", {"file_size": 51 * 10**9}, "more than 50 GB"),
        ("a.wav", {"file_size": 10**9}, "more than 200 times its size"),
        ("a.wav", {"flag_bits": 1}, "needs a password"),
    ],
)
def test_a_zip_past_a_limit_is_refused_before_anything_is_written(tmp_path, name, claims, cause):
    path = zipped(tmp_path / "a.zip", {name: "x", "fine.wav": "x"}, **claims)
    with pytest.raises(BadFileError, match=cause):
        unpack_zip(path, tmp_path / "unpacked")
    assert list(tmp_path.iterdir()) == [path]


def test_too_many_entries_and_a_cut_off_zip_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILES", 2)
    path = zipped(tmp_path / "a.zip", dict.fromkeys("abc", ""))
    with pytest.raises(BadFileError, match="more than 2 entries"):
        unpack_zip(path, tmp_path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(BadFileError, match="is not a zip, or is damaged"):
        unpack_zip(path, tmp_path)


@given(st.lists(st.sampled_from(["a", "..", ".", "/", "\\", ":", " ", "C:", "nul"]), max_size=7))
def test_a_name_that_is_accepted_stays_inside_even_on_windows(pieces):
    try:
        path = PureWindowsPath(safe_relative_path("".join(pieces)))
    except BadFileError:
        return
    assert not path.anchor
    assert all(part.rstrip(". ") not in ("", "nul") and ":" not in part for part in path.parts)
