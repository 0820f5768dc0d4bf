import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from archesong.errors import ArchesongError, Cancelled
from archesong.samples import HOME_CLIP
from archesong.sound.front_ends import embedding
from archesong.workspace import Classroom, Workspace
from archesong.workspace.datasets import open_dataset
from archesong.workspace.imports import import_path
from archesong.workspace.models import (
    MODEL_FILE,
    import_model,
    model_bytes,
    open_model,
    train_model,
)
from archesong.workspace.uploads import Upload
from tests.recordings import pond

QUICK = {"method": "aa-imk", "settings": {"n_atoms": 4}}


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def dataset(workspace, tmp_path):
    return import_path(workspace, str(pond(tmp_path / "pond", 2)), "Pond")


def stored_models(workspace):
    assert not workspace.models.damaged()
    return {e.name: open_model(e) for e in workspace.models.entries() if not e.read_only}


def test_two_tabs_that_train_under_one_name_keep_both_models(workspace, dataset):
    with ThreadPoolExecutor(2) as tabs:
        list(tabs.map(lambda _: train_model(workspace, dataset, "Pond", options=QUICK), "ab"))
    assert set(stored_models(workspace)) == {"Pond", "Pond 2"}


def test_a_downloaded_model_uploads_again_and_a_damaged_one_leaves_nothing(workspace, dataset):
    content = model_bytes(train_model(workspace, dataset, "Pond", options=QUICK), excerpts=False)
    import_model(workspace, Upload("C:\\mail\\Sent.archesong", content))
    with pytest.raises(ArchesongError, match=r"^cut\.archesong: is damaged"):
        import_model(workspace, Upload("cut.archesong", content[:-100]))
    models = stored_models(workspace)
    assert set(models) == {"Pond", "Sent"}
    assert models["Sent"].classify(HOME_CLIP) == models["Pond"].classify(HOME_CLIP)


def test_the_path_in_an_uploaded_model_is_never_followed(workspace, dataset, tmp_path, monkeypatch):
    opened = []
    stand_in = SimpleNamespace(sha256="abc", embed=lambda window: window[:16] ** 2)
    monkeypatch.setattr(embedding, "open_network", lambda path: opened.append(path) or stand_in)
    theirs, ours = tmp_path / "theirs.tflite", tmp_path / "ours.tflite"
    theirs.touch(), ours.touch()
    options = {"settings": {"embedding": str(theirs)}}
    sent = Upload("Sent", model_bytes(train_model(workspace, dataset, "Pond", options=options)))
    opened.clear()

    with pytest.raises(ArchesongError, match=r"^Sent: .*a classroom does not offer"):
        import_model(Classroom().workspace("a visitor"), sent, str(ours))
    with pytest.raises(ArchesongError, match="say where that lies"):
        import_model(workspace, sent)
    assert not opened
    entry = import_model(workspace, sent, str(ours))
    assert open_model(entry).classify(HOME_CLIP)[0].scores
    assert set(opened) == {ours}


def test_a_cancel_or_a_full_disk_leaves_only_the_older_model(workspace, dataset, monkeypatch):
    def cancel(fraction, message):
        if fraction > 0.9:
            raise Cancelled

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    older = train_model(workspace, dataset, "Pond", options=QUICK)
    with pytest.raises(Cancelled):
        train_model(workspace, dataset, "Pond", options=QUICK, progress=cancel)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ArchesongError, match="No space left"):
        train_model(workspace, dataset, "Pond", options=QUICK)
    assert list(workspace.models.folder.glob("*/*.archesong")) == [older.folder / MODEL_FILE]
    assert set(stored_models(workspace)) == {"Pond"}


def test_a_kill_while_an_edit_is_saved_keeps_the_dataset_and_frees_the_lock(workspace, dataset):
    script = """
import dataclasses, os, pathlib, sys
from archesong.workspace import Workspace
from archesong.workspace.datasets import change_dataset
workspace = Workspace(pathlib.Path(sys.argv[1]))
os.fsync = lambda descriptor: (os.ftruncate(descriptor, 20), os._exit(9))
change_dataset(workspace, workspace.datasets.entries()[0], lambda old: old.subset([0]))
"""
    assert subprocess.run([sys.executable, "-c", script, workspace.folder]).returncode == 9
    assert len(open_dataset(dataset).examples) == 6
    workspace.datasets.rename(dataset, "Still here")


def test_a_damaged_sample_model_is_trained_again(workspace, dataset, monkeypatch):
    monkeypatch.setattr("archesong.workspace.models.SAMPLE_DATASET", dataset)
    workspace.sample_model.folder.mkdir(parents=True)
    (workspace.sample_model.folder / MODEL_FILE).write_bytes(b"PK")
    assert open_model(workspace.sample_model).example_counts == [2, 2, 2]
