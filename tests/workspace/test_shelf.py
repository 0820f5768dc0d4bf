import errno
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from archesong.errors import ArchesongError
from archesong.workspace import SAMPLE_DATASET, Shelf, Workspace


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "things")


def put(shelf, name, content="content"):
    with shelf.draft() as draft:
        (draft / "thing.txt").write_text(content)
        return shelf.add(draft, name, {"size": len(content)})


def contents(shelf):
    return {
        e.name: (e.folder / "thing.txt").read_text("utf-8") for e in Shelf(shelf.folder).entries()
    }


def test_a_name_in_use_is_numbered_and_replaces_nothing(shelf):
    put(shelf, "Frogs", "first")
    put(shelf, " frogs ", "second")
    assert contents(shelf) == {"Frogs": "first", "frogs 2": "second"}


def test_tabs_that_save_at_once_all_keep_their_work(shelf):
    with ThreadPoolExecutor(8) as tabs:
        list(tabs.map(lambda number: put(shelf, "Frogs", str(number)), range(8)))
    assert sorted(contents(shelf).values()) == list("01234567")


@pytest.mark.parametrize("name", ["../../up", "CON", "a/b\\c:*?", "树蛙", ".hidden", "x" * 80])
def test_any_name_is_kept_and_stays_on_the_shelf(shelf, name):
    assert put(shelf, name).folder.parent == shelf.folder
    assert list(contents(shelf)) == [name]


@pytest.mark.parametrize("name", ["", "  ", "x" * 81])
def test_a_name_has_limits(shelf, name):
    with pytest.raises(ArchesongError, match="1 to 80"):
        put(shelf, name)
    assert [path.name for path in shelf.folder.iterdir() if path.is_dir()] == []


def test_renaming_keeps_the_key_and_refuses_a_name_in_use(shelf):
    frogs, _ = put(shelf, "Frogs"), put(shelf, "Birds")
    with pytest.raises(ArchesongError, match="in use"):
        shelf.rename(frogs, "BIRDS")
    shelf.rename(frogs, "FROGS")
    assert (shelf.get(frogs.key).name, shelf.get(frogs.key).facts) == ("FROGS", {"size": 7})


def test_what_one_tab_deleted_another_cannot_change(shelf):
    frogs, _ = put(shelf, "Frogs"), put(shelf, "Birds")
    shelf.delete(frogs)
    shelf.delete(frogs)
    with pytest.raises(ArchesongError, match="no longer"):
        shelf.rename(frogs, "Toads")
    assert list(contents(shelf)) == ["Birds"]
    assert not frogs.folder.exists()


def test_the_samples_cannot_be_deleted(tmp_path):
    with pytest.raises(ArchesongError, match="read-only"):
        Workspace(tmp_path).datasets.delete(SAMPLE_DATASET)


def test_a_kill_while_saving_leaves_no_half_entry_and_no_lock(shelf):
    put(shelf, "Frogs")
    script = """
import os, pathlib, sys
from archesong.workspace import Shelf
shelf = Shelf(pathlib.Path(sys.argv[1]))
pathlib.Path.rename = lambda *_: os._exit(9)
with shelf.draft() as draft:
    shelf.add(draft, "Birds", {})
"""
    assert subprocess.run([sys.executable, "-c", script, shelf.folder]).returncode == 9
    assert (list(contents(shelf)), shelf.damaged()) == (["Frogs"], [])
    (abandoned,) = shelf.folder.glob(".draft-*")
    os.utime(abandoned, (0, 0))
    assert put(shelf, "Birds").name == "Birds"
    assert not abandoned.exists()


def test_a_full_disk_changes_nothing_and_still_lets_the_user_delete(shelf, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    frogs = put(shelf, "Frogs")
    monkeypatch.setattr(os, "fsync", full)
    for change in (lambda: put(shelf, "Birds"), lambda: shelf.rename(frogs, "Toads")):
        with pytest.raises(ArchesongError, match="No space left"):
            change()
    assert contents(shelf) == {"Frogs": "content"}
    monkeypatch.setattr(type(shelf.folder), "mkdir", lambda path, **_: path.exists() or full())
    shelf.delete(frogs)
    assert contents(shelf) == {}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{"format": "arch', "damaged"),
        ("[]", "damaged"),
        (json.dumps({"format": "archesong-entry", "version": 1}), "damaged"),
        (json.dumps({"format": "archesong-entry", "version": 2}), "newer"),
    ],
)
def test_a_damaged_entry_is_named_and_costs_no_other(shelf, text, problem):
    frogs, _ = put(shelf, "Frogs"), put(shelf, "Birds")
    (frogs.folder / "entry.json").write_text(text)
    assert list(contents(shelf)) == ["Birds"]
    (damaged,) = shelf.damaged()
    assert problem in damaged.problem
