"""The same call gets the same label, however it was recorded and saved."""

import numpy as np
import pytest

from archesong import load_dataset, train
from archesong.samples import SAMPLE_CLIPS
from archesong.sound.decoding import read_audio, resample
from tests.recordings import POND, encode, pond, write


def at(rate):
    return lambda path, x, old: write(path, resample(x, old, rate), rate)


SAVERS = {
    "16k.wav": at(16_000),
    "44k.flac": at(44_100),
    "500k.wav": at(500_000),
    "quiet.wav": lambda path, x, rate: write(path, x * 10 ** (-30 / 20), rate),
    "offset.wav": lambda path, x, rate: write(path, x / 2 + 0.3, rate),
    "8 bits.wav": lambda path, x, rate: write(path, x / abs(x).max(), rate, subtype="PCM_U8"),
    "dead channel.wav": lambda path, x, rate: write(path, np.column_stack([0 * x, x]), rate),
    "opposed.wav": lambda path, x, rate: write(path, np.column_stack([x, -x]), rate),
    "lossy.mp3": write,
    "lossy.ogg": write,
    "phone.m4a": lambda path, x, rate: encode(path, x, rate, "aac"),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train(pond(tmp_path_factory.mktemp("pond"), 8))


def copies(folder, name):
    originals = (read_audio(SAMPLE_CLIPS / f"{label}_09.flac") for label in POND)
    return [SAVERS[name](folder / f"{n} {name}", *audio) for n, audio in enumerate(originals)]


@pytest.mark.parametrize("name", SAVERS)
def test_the_label_does_not_depend_on_the_recorder(model, tmp_path, name):
    assert tuple(answer.label for answer in model.classify(copies(tmp_path, name))) == POND


def test_the_rate_does_not_give_the_class_away(tmp_path):
    rates = [16_000, 44_100, 500_000]
    for example in load_dataset(pond(tmp_path / "pond")).examples:
        at(rates[POND.index(example.label)])(example.file, *read_audio(example.file))
    model = train(tmp_path / "pond")
    for name in ("16k.wav", "44k.flac", "500k.wav"):
        answers = model.classify(copies(tmp_path, name))
        assert tuple(max(a.scores, key=a.scores.get) for a in answers) == POND, name
