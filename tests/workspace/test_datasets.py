import errno
import io
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from archesong.datasets import Dataset, Example, LabelColumnError, Skipped
from archesong.errors import ArchesongError, Cancelled
from archesong.samples import SAMPLE_CALLS
from archesong.workspace import Workspace, uploads
from archesong.workspace.datasets import labels_csv, open_dataset, replace_examples, store_dataset
from archesong.workspace.imports import import_path, import_uploads
from archesong.workspace.uploads import Upload, keep_clip, shown_name

AUDIO = next(SAMPLE_CALLS.glob("*/*.flac")).read_bytes()


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


def recordings(*names):
    return [Upload(name, AUDIO) for name in names]


def zipped(name, *names):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for inner in names:
            archive.writestr(inner, AUDIO)
    return Upload(name, file.getvalue())


def labels(entry):
    return {shown_name(example.file): example.label for example in open_dataset(entry).examples}


def stored_files(workspace):
    return {path for path in workspace.folder.rglob("*") if path.name not in ("datasets", ".lock")}


def test_an_uploaded_folder_survives_a_restart_and_a_move(workspace, tmp_path):
    files = [*recordings("pond/frog/a.flac", "pond/树蛙/a.flac"), Upload("pond/frog/b.wav", b"")]
    import_uploads(workspace, files, "Pond")
    shutil.move(workspace.folder, tmp_path / "moved")
    entry = Workspace(tmp_path / "moved").datasets.entries()[0]
    assert labels(entry) == {"pond/frog/a.flac": "frog", "pond/树蛙/a.flac": "树蛙"}
    assert all(example.read().samples.any() for example in open_dataset(entry).examples)
    assert [item.file for item in open_dataset(entry).skipped] == ["pond/frog/b.wav"]


def test_every_field_of_a_dataset_comes_back(workspace, tmp_path):
    examples = (
        Example(tmp_path / "a.wav", "007", 0.0, 1.25, (500.0, 900.0), "site 1"),
        Example(tmp_path / "b.wav"),
    )
    dataset = Dataset(examples, (Skipped("c.wav", "is empty"),), "Mine", {"split1": ("test", "")})
    assert open_dataset(store_dataset(workspace, dataset, "Mine")) == dataset


def test_zips_are_folders_and_a_bad_one_costs_no_other(workspace):
    files = [zipped("frog.zip", "a.flac"), zipped("toad.ZIP", "a.flac"), Upload("bad.zip", b"no")]
    entry = import_uploads(workspace, files, "Pond")
    assert labels(entry) == {"frog/a.flac": "frog", "toad/a.flac": "toad"}
    assert [item.file for item in open_dataset(entry).skipped] == ["bad.zip"]


def test_a_local_folder_is_read_in_place_and_outlives_its_dataset(workspace, tmp_path):
    folder = shutil.copytree(SAMPLE_CALLS, tmp_path / "calls")
    entry = import_path(workspace, f' "{folder}" ', "Local")
    files = [example.file for example in open_dataset(entry).examples]
    assert set(files) == set(folder.resolve().rglob("*.flac"))
    workspace.datasets.delete(entry)
    assert all(file.exists() for file in files)


def test_a_zipped_folder_is_not_named_twice(workspace):
    entry = import_uploads(workspace, [zipped("pond.zip", "pond/frog/a.flac")], "Pond")
    assert labels_csv(workspace, entry).splitlines()[1].startswith("pond/frog/a.flac,frog")


def test_a_local_zip_is_unpacked_into_the_workspace(workspace, tmp_path):
    (tmp_path / "pond.zip").write_bytes(zipped("", "frog/a.flac", "toad/a.flac").content)
    entry = import_path(workspace, str(tmp_path / "pond.zip"), "Pond")
    assert labels(entry) == {"pond/frog/a.flac": "frog", "pond/toad/a.flac": "toad"}
    assert all(e.file.is_relative_to(entry.folder) for e in open_dataset(entry).examples)


@pytest.mark.parametrize("typed", ["", "no/such/folder", "\0", "x" * 5000])
def test_a_wrong_path_gets_a_message(workspace, typed):
    with pytest.raises(ArchesongError, match="no folder or file"):
        import_path(workspace, typed, "Local")


def test_more_can_be_added_and_one_name_twice_keeps_both(workspace):
    entry = import_uploads(workspace, recordings("a.flac", "a.flac"), "Pond", label="frog")
    import_uploads(workspace, recordings("b.flac"), entry)
    assert labels(entry) == {"a.flac": "frog", "a (2).flac": "frog", "b.flac": None}
    assert all(example.file.exists() for example in open_dataset(entry).examples)


def test_names_cannot_leave_the_upload(workspace, tmp_path):
    outside = ["../../../../out.flac", "..\\..\\..\\..\\out.flac", str(tmp_path / "out.flac")]
    entry = import_uploads(workspace, recordings("in.flac", *outside), "Pond")
    assert [item.file for item in open_dataset(entry).skipped] == outside
    assert [file.name for file in tmp_path.rglob("*.flac")] == ["in.flac"]


def test_an_unclear_label_column_is_asked_for(workspace):
    files = [*recordings("a.flac"), Upload("table.csv", b"file,first,second\na.flac,frog,toad\n")]
    with pytest.raises(LabelColumnError, match=r"^table\.csv"):
        import_uploads(workspace, files, "Pond")
    entry = import_uploads(workspace, files, "Pond", label_column="second")
    assert labels(entry) == {"a.flac": "toad"}


def test_a_refused_or_cancelled_import_leaves_nothing(workspace, monkeypatch):
    def cancel_late(fraction, message):
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(ArchesongError, match=r"^The upload: .*a\.wav"):
        import_uploads(workspace, [Upload("a.wav", b"text")], "Pond")
    with pytest.raises(Cancelled):
        import_uploads(workspace, recordings("a.flac"), "Pond", progress=cancel_late)
    monkeypatch.setattr(uploads, "MAX_FILES", 1)
    with pytest.raises(ArchesongError, match="One upload may hold"):
        import_uploads(workspace, recordings("a.flac", "b.flac"), "Pond")
    assert stored_files(workspace) == set()


def test_two_tabs_keep_each_others_edits_and_a_stale_edit_is_refused(workspace):
    entry = import_uploads(workspace, recordings(*(f"{n}.flac" for n in range(6))), "Pond")
    seen = open_dataset(entry).examples

    def relabel(example):
        replace_examples(workspace, entry, {example: replace(example, label=example.file.stem)})

    with ThreadPoolExecutor(6) as tabs:
        list(tabs.map(relabel, seen))
    with pytest.raises(ArchesongError, match="Another tab"):
        relabel(seen[0])
    assert labels(entry) == {f"{n}.flac": str(n) for n in range(6)}


def test_a_full_disk_keeps_the_dataset_as_it_was(workspace, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    entry = import_uploads(workspace, recordings("frog/a.flac"), "Pond")
    (example,), before = open_dataset(entry).examples, stored_files(workspace)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ArchesongError, match="No space"):
        replace_examples(workspace, entry, {example: replace(example, label="toad")})
    with pytest.raises(ArchesongError, match="No space"):
        import_uploads(workspace, recordings("b.flac"), entry)
    assert (labels(entry), stored_files(workspace)) == ({"frog/a.flac": "frog"}, before)


def test_downloaded_labels_import_again(workspace):
    entry = import_uploads(workspace, recordings("pond/a.flac"), "Pond", label="=1+1")
    table = Upload("labels.csv", labels_csv(workspace, entry).encode())
    assert b"'=1+1" in table.content
    again = import_uploads(workspace, [*recordings("pond/a.flac"), table], "Again")
    assert labels(again) == labels(entry)


def test_only_the_latest_clips_are_kept(workspace):
    files = [keep_clip(workspace, Upload("a.wav", bytes([n]))) for n in range(20)]
    assert files[-1].read_bytes() == bytes([19])
    assert keep_clip(workspace, Upload("a.wav", bytes([19]))) == files[-1]
    assert sum(file.exists() for file in files) == uploads.CLIPS_KEPT
