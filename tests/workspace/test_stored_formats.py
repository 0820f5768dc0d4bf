"""A workspace that version 1 wrote opens with the same answers."""

import shutil
from pathlib import Path

import pytest

from archesong.datasets.identity import audio_id
from archesong.samples import SAMPLE_CLIPS
from archesong.workspace import Workspace
from archesong.workspace.datasets import open_dataset
from archesong.workspace.models import open_model
from archesong.workspace.scans import open_scan
from archesong.workspace.uploads import shown_name
from tests.fixtures.make_workspace import CLIP, FOLDER, MODELS, OUTSIDE, dataset_named


@pytest.fixture
def workspace(tmp_path):
    return Workspace(shutil.copytree(FOLDER, tmp_path / "moved"))


def test_the_dataset(workspace):
    dataset = open_dataset(dataset_named(workspace, "Étang"))
    assert dataset.name == "Étang"
    assert [
        (shown_name(e.file), e.label, e.start, e.end, e.band, e.has_own_group and e.group)
        for e in dataset.examples
    ] == [
        ("frog/a.wav", "grenouille rieuse", None, None, None, "north"),
        ("frog/b.wav", "grenouille rieuse", None, None, None, False),
        ("bird/a.wav", "007", 0.25, 1.2, (3000, 7500), "north"),
        ("bird/b.wav", "007", None, None, None, False),
        ("bird/b.wav", None, 0.1, 0.2, None, False),
    ]
    assert dataset.splits == {"split1": ("train", "test", "train", "", "")}
    assert [(item.file, item.cause) for item in dataset.skipped] == [("gone.wav", "no such file")]
    assert dataset.examples[0].read().end == pytest.approx(1.3)


def test_recordings_outside_an_entry(workspace):
    frogs = [e.file for e in open_dataset(dataset_named(workspace, "Étang")).examples[:2]]
    borrowed = [e.file for e in open_dataset(dataset_named(workspace, "Borrowed")).examples]
    assert borrowed == [frogs[0], SAMPLE_CLIPS / "fast triller_09.flac", Path(OUTSIDE)]
    scan = open_scan(workspace.scans.entries()[0])
    assert scan.inputs == [frogs[0].parent]
    noted = scan.files()[["file", "audio"]].to_numpy().tolist()
    assert noted == [[file.as_posix(), audio_id(file)] for file in frogs]


@pytest.mark.parametrize("method", MODELS)
def test_a_model(workspace, method):
    (entry,) = (entry for entry in workspace.models.entries() if entry.name == method)
    model = open_model(entry)
    (answer,) = model.classify(CLIP)
    assert answer.label == entry.facts["label"]
    assert answer.scores == pytest.approx(entry.facts["scores"], abs=0.02)
    assert model.dataset_id == open_dataset(dataset_named(workspace, "Étang")).id
    assert model.explain(CLIP, "007")[0].source.name in ("a.wav", "b.wav")
