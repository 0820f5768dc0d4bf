"""The stored samples are what their scripts make."""

import runpy

import numpy as np
import pytest
import soundfile

from archesong import load_dataset, train
from archesong.samples import HOME_CLIP, SAMPLE_CALLS, SAMPLE_DATA, SAMPLE_SOUNDSCAPE
from archesong.sound.decoding import find_recordings
from archesong.workspace.sample_answer import read_sample_answer
from archesong.workspace.workspace import folder_bytes


def test_the_script_makes_the_stored_recordings(tmp_path):
    runpy.run_path(str(SAMPLE_DATA / "generate.py"))["generate"](tmp_path)
    files = find_recordings(tmp_path)
    assert len(files) == 8 * 10 + 1
    for file in files:
        stored = SAMPLE_DATA / file.relative_to(tmp_path)
        # Another processor may round a sample to the next of its 4,096 steps.
        np.testing.assert_allclose(soundfile.read(file)[0], soundfile.read(stored)[0], atol=5e-4)
    assert folder_bytes(SAMPLE_DATA) < 10_000_000


def test_the_soundscapes_table_marks_every_voice():
    marked = load_dataset(SAMPLE_SOUNDSCAPE.parent)
    assert marked.classes == load_dataset(SAMPLE_CALLS).classes
    assert all(example.band for example in marked.examples)


def test_the_stored_answer_is_the_sample_models():
    """After a change to the default method, run sample_data/generate_answer.py."""
    stored, live = read_sample_answer(), train(SAMPLE_CALLS).identify(HOME_CLIP)
    for old, new in zip([stored.overall, *stored.calls], [live.overall, *live.calls], strict=True):
        assert old.label == new.label
        assert (old.start, old.end) == pytest.approx((new.start, new.end), abs=0.02)
        assert old.scores == pytest.approx(new.scores, abs=0.05)
