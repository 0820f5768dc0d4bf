import pytest

from archesong import scan, train
from archesong.datasets import Dataset, load_dataset
from archesong.samples import SAMPLE_CALLS
from archesong.sound.synthesis import VOICES, soundscape
from tests.recordings import write
from tests.scanning.fields import NAMES, RATE


@pytest.fixture(scope="session")
def calls():
    return Dataset(tuple(e for e in load_dataset(SAMPLE_CALLS).examples if e.label in NAMES))


@pytest.fixture(scope="session")
def model(calls):
    return train(calls)


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    model.save(file := tmp_path_factory.mktemp("model") / "three.archesong")
    return file


@pytest.fixture(scope="session")
def survey(tmp_path_factory):
    """Two sites: a sparse recording, a crowded one, and some short ones. Not to be changed."""
    folder = tmp_path_factory.mktemp("survey")
    voices = [VOICES[name] for name in NAMES]
    plan = {
        "pond/A1_20260501_220000.wav": (100, 12),
        "pond/A1_20260501_230000.flac": (40, 120),
        **{f"wood/B2_20260502_0{hour}0000.wav": (6, 20) for hour in range(4)},
    }
    for seed, (name, (seconds, pace)) in enumerate(plan.items()):
        scene = soundscape(voices, seconds, seed=seed, calls_per_minute=pace, snr_db=10)
        write(folder / name, scene.samples, RATE)
    return folder


@pytest.fixture(scope="session")
def scanned(model, survey, tmp_path_factory):
    """The scan of `survey` that every other way of scanning it must equal. Not to be changed."""
    stored = scan(model, survey, tmp_path_factory.mktemp("scanned"))
    assert len(stored.detections()) > 15
    return stored
