"""A workspace that version 1 wrote opens with the same answers."""

import shutil

import pytest

from archesong.workspace import Workspace
from archesong.workspace.datasets import open_dataset
from archesong.workspace.models import open_model
from archesong.workspace.uploads import shown_name
from tests.fixtures.make_workspace import CLIP, FOLDER, MODELS


@pytest.fixture
def workspace(tmp_path):
    return Workspace(shutil.copytree(FOLDER, tmp_path / "moved"))


def test_the_dataset(workspace):
    dataset = open_dataset(workspace.datasets.entries()[0])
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


@pytest.mark.parametrize("method", MODELS)
def test_a_model(workspace, method):
    (entry,) = (entry for entry in workspace.models.entries() if entry.name == method)
    model = open_model(entry)
    (answer,) = model.classify(CLIP)
    assert answer.label == entry.facts["label"]
    assert answer.scores == pytest.approx(entry.facts["scores"], abs=0.02)
    assert model.dataset_id == open_dataset(workspace.datasets.entries()[0]).id
    assert model.explain(CLIP, "007")[0].source.name in ("a.wav", "b.wav")
