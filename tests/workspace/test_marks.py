from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from archesong.datasets import Example, load_dataset
from archesong.errors import ArchesongError
from archesong.plots.excerpts import overview, picture
from archesong.survey.stretches import overlaps_any
from archesong.workspace import SAMPLE_DATASET, Workspace
from archesong.workspace.datasets import open_dataset
from archesong.workspace.marks import (
    Edit,
    declare_fully_marked,
    edit_marks,
    marks_of,
    open_for_marking,
    open_recordings,
    raven_table,
    writable,
)
from tests.long_recordings import FROG, hours_of_silence, pond_at_night
from tests.recordings import chirps, write


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def frogs(tmp_path):
    calls = pond_at_night(tmp_path / "season" / "pond" / "night.wav", 30)
    return [replace(call, group="pond") for call in calls if call.label == FROG]


@pytest.fixture
def entry(workspace, frogs, tmp_path):
    write(tmp_path / "season" / "ditch" / "night.wav")
    return open_recordings(workspace, str(tmp_path / "season"))


def test_folders_are_sites_and_nothing_is_labelled(entry):
    assert entry.name == "season"
    examples = open_dataset(entry).examples
    assert [(e.label, e.group) for e in examples] == [(None, "ditch"), (None, "pond")]


def test_marks_are_added_moved_and_undone(workspace, entry, frogs):
    first, second = frogs
    edit_marks(workspace, entry, Edit(added=frogs))
    assert open_dataset(entry).classes == (FROG,), "unmarked time is no class"
    moved = replace(first, start=2.5, label="toad")
    done = edit_marks(workspace, entry, Edit([first], [moved]))
    assert marks_of(open_dataset(entry), first.file) == [moved, second]
    with pytest.raises(ArchesongError, match="another tab"):
        edit_marks(workspace, entry, Edit([first], [replace(first, end=4)]))
    edit_marks(workspace, entry, done.inverse)
    assert marks_of(open_dataset(entry), first.file) == frogs


def test_two_tabs_mark_at_once(workspace, entry, frogs):
    marks = [replace(frogs[0], start=second, end=second + 0.5) for second in range(16)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda mark: edit_marks(workspace, entry, Edit(added=[mark])), marks * 2))
    assert marks_of(open_dataset(entry), frogs[0].file) == marks


def test_unmarked_time_is_background_only_where_it_is_declared(workspace, entry, frogs):
    edit_marks(workspace, entry, Edit(added=frogs[:1]))
    stretch = Example(frogs[0].file, None, 0, 18, group="pond")
    background = declare_fully_marked(workspace, entry, stretch).added
    assert len(background) >= 3
    assert {(e.label, e.group) for e in background} == {("background", "pond")}
    assert max(e.end for e in background) <= 18
    assert not any(map(overlaps_any(frogs[:1]), background))

    # The call at 14 s had been overlooked.
    done = edit_marks(workspace, entry, Edit(added=frogs[1:]))
    assert done.removed
    left = [e for e in open_dataset(entry).examples if e.label == "background"]
    assert not any(map(overlaps_any(frogs), left))
    edit_marks(workspace, entry, done.inverse)
    assert set(background) <= set(open_dataset(entry).examples)


def test_the_raven_table_imports_as_the_same_marks(frogs):
    marks = [replace(mark, end=round(mark.end, 4), group="") for mark in frogs]
    file = marks[0].file
    file.with_suffix(".Table.1.selections.txt").write_text(raven_table(marks, file))
    assert list(load_dataset(file.parent).examples) == marks


def test_practice_goes_to_a_copy_that_keeps_its_recordings(workspace):
    practice = open_for_marking(SAMPLE_DATASET)
    marks, copy = practice.labelled.examples, writable(workspace, SAMPLE_DATASET)
    assert len(marks) == 3
    assert writable(workspace, copy) == copy
    edit_marks(workspace, copy, Edit(removed=marks))
    assert open_dataset(copy).classes == ()
    assert {e.file for e in open_dataset(copy).examples} == {e.file for e in practice.examples}


def test_a_recording_of_hours_imports_and_is_drawn(tmp_path):
    file = hours_of_silence(tmp_path / "long.wav", 15, chirps(), 50_000)
    assert load_dataset(tmp_path).examples == (Example(file),)
    quiet, loud = (picture(Example(file, None, t, t + 2), 20_000, 200, 100) for t in (9, 49_999.5))
    assert (loud.start, loud.end, loud.top) == (49_999.5, 50_001.5, 8000)
    assert len(loud.source) > 2 * len(quiet.source)
    assert overview(file, 8000).startswith("data:image/")


def test_a_visitor_opens_no_folder(workspace, tmp_path):
    visitor = Workspace(tmp_path / "visitor", commons=workspace)
    with pytest.raises(ArchesongError, match="closed to visitors"):
        open_recordings(visitor, str(tmp_path))
    with pytest.raises(ArchesongError, match="holds no recordings"):
        open_recordings(workspace, str(tmp_path))
