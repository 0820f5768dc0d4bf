"""No setting and no dataset breaks the pages on the map, pairs, selection and hashing."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from archesong.datasets import Dataset, Example, load_dataset
from archesong.workspace import own_workspace
from archesong.workspace.datasets import store_dataset
from tests import recordings

ROOT = Path(__file__).resolve().parents[2]
ON_SOUNDS = [
    ("map_of_sounds", {"atoms": 16, "layer": 5, "fit": "map", "class": 1, "pick": "a1"}),
    ("map_of_sounds", {"part": "edges", "atoms": 1}),
    ("map_of_sounds", {"part": "gallery", "atoms": 3, "class": 0}),
    ("local_vector_pairs", {"part": "recordings", "atoms": 12, "layer": 0, "a": 0, "b": 0}),
    ("local_vector_pairs", {"part": "gram", "set": "recordings", "stretch": 1, "width": 30.0}),
    ("nearest_or_simplex", {"part": "agreement"}),
    ("nearest_or_simplex", {"part": "accuracy", "atoms": 4}),
    ("conv_codes", {"size": 16, "bits": 8, "frame": 1}),
    ("conv_codes", {"part": "min-hash", "size": 1, "seed": 9999}),
    ("conv_codes", {"part": "collisions", "unit": "examples_right"}),
]
ALL_BUT_ONE = "~".join(map(str, range(1, 20)))
ON_POINTS = [
    ("local_vector_pairs", {"atoms": 1, "layer": 0, "edits": "~".join(map(str, range(1, 29)))}),
    ("local_vector_pairs", {"atoms": 12, "layer": 6, "same": 1, "edits": "0_9_9~15_9_9"}),
    ("local_vector_pairs", {"part": "edges", "atoms": 1, "set": "ring", "layer": 6}),
    ("local_vector_pairs", {"part": "gram", "set": "moons", "width": 0.03, "stretch": 1}),
    ("nearest_or_simplex", {"atoms": 1, "edits": ALL_BUT_ONE}),
    ("nearest_or_simplex", {"atoms": 12, "set": "line", "edits": "0_1_1~1_1_1"}),
    ("nearest_or_simplex", {"part": "differ", "top": "0_0", "left": "-1_0", "right": "1_0"}),
    (
        "nearest_or_simplex",
        {"part": "differ", **dict.fromkeys(("top", "left", "right", "p"), "0_0")},
    ),
    ("nearest_or_simplex", {"part": "agreement", "set": "ring"}),
]
MARKUP = "**a** <b>b</b> [c](d) $e$"


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("ARCHESONG_WORKSPACE", str(tmp_path / "workspace"))
    return own_workspace()


def settled(app):
    """Run a page until no background work is left for it to wait for."""
    while True:
        app.run()
        assert not app.exception, app.exception[0].stack_trace
        if not app.get("progress"):
            return app
        for job in own_workspace().jobs:
            assert job.wait(300)


def opened(page, **settings):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=300).switch_page(f"pages/{page}.py")
    app.query_params.update({key: str(value) for key, value in settings.items()})
    return settled(app)


def has_picture(app):
    return any(app.get(kind) for kind in ("bidi_component", "plotly_chart", "imgs", "image"))


def words(app):
    return " ".join(text.value for text in (*app.markdown, *app.caption))


def tiny_calls(folder, labels, seconds=0.03):
    """Calls of a few frames each, so that there are fewer frames than atoms."""
    return Dataset(
        tuple(
            Example(
                recordings.write(folder / f"{n}.wav", recordings.chirps(seed=n)),
                label,
                0.3,
                0.3 + seconds,
            )
            for n, label in enumerate(labels)
        )
    )


@pytest.mark.parametrize(("page", "settings"), ON_POINTS)
def test_awkward_points_still_give_a_picture(workspace, page, settings):
    app = opened(page, **settings)
    assert has_picture(app) and not app.error and not app.warning
    assert "nan" not in words(app).replace("*", " ").split()


def test_an_emptied_set_is_named_as_the_cause(workspace):
    app = opened("local_vector_pairs", edits="~".join(map(str, range(15))))
    assert "at least one point" in app.error[0].value


def test_tiny_calls_with_markup_for_labels_give_every_picture(workspace, tmp_path):
    store_dataset(workspace, tiny_calls(tmp_path, [MARKUP, "007"] * 3), MARKUP)
    for page, settings in ON_SOUNDS:
        app = opened(page, **settings)
        assert has_picture(app) and not app.error and not app.warning, (page, settings)
        assert "<b>" not in words(app) and "nan" not in words(app).replace("*", " ").split()


@pytest.mark.parametrize("kind", ["one class", "one example a class", "silence", "files gone"])
def test_a_dataset_that_cannot_carry_a_lesson_gets_a_picture_or_the_cause(
    workspace, tmp_path, kind
):
    labels = {"one class": "aa", "one example a class": "ab"}.get(kind, "abab")
    dataset = tiny_calls(tmp_path / "calls", labels, 0.1)
    if kind == "silence":
        for example in dataset.examples:
            recordings.write(example.file, np.zeros(recordings.RATE))
    store_dataset(workspace, dataset, kind)
    if kind == "files gone":
        shutil.rmtree(tmp_path / "calls")
    for page, settings in ON_SOUNDS:
        app = opened(page, **settings)
        causes = [error.value for error in app.error]
        assert has_picture(app) or causes, (page, settings)
        assert not any("unexpected" in cause for cause in causes), (page, settings)


def test_links_follow_the_sidebar_unless_they_name_the_sample(workspace, tmp_path):
    entry = store_dataset(workspace, tiny_calls(tmp_path, "abcdefghijkl"), "Twelve")
    app = opened("map_of_sounds", classes=2, pick="f9999")
    assert "6 of the 12 examples, from 6 of the 12 classes" in words(app)
    assert "a frame from f0 to" in app.warning[0].value

    app = opened("local_vector_pairs", part="gram", set="recordings", data="sample", atoms=2)
    assert "all 64 examples" in words(app)
    settled(app.sidebar.selectbox[0].set_value(entry.key).root)
    assert "of the 12 examples" in words(app) and "data" not in app.query_params


def test_the_pages_open_on_the_cases_that_their_words_describe(workspace):
    assert "**2 of 3** atoms" in words(opened("nearest_or_simplex"))
    assert "**0 of 3** atoms" in words(opened("nearest_or_simplex", seed=0))

    def kernel(**settings):
        return float(words(opened("local_vector_pairs", **settings)).split("K = **")[1][:4])

    assert kernel(same=1) > 2 * kernel()


def test_real_birds_give_a_map_of_a_few_classes_at_a_time(workspace, shared_data):
    store_dataset(workspace, load_dataset(shared_data / "birds20.csv"), "Birds")
    app = opened("map_of_sounds", part="gallery", classes=4)
    assert "from 5 of the 20 classes" in words(app) and len(app.get("audio")) == 8
