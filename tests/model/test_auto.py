"""What users may expect of `auto`, and of the band and `unknown` under every method."""

import numpy as np
import pytest
import soundfile
from scipy.signal import butter, sosfilt

from archesong import load_model, train
from archesong.errors import SettingError
from archesong.samples import SAMPLE_CALLS, SAMPLE_CLIPS
from archesong.sound.synthesis import background_noise
from archesong.threads import limit_threads
from tests.recordings import POND, pond, write

RATE = 22_050


@pytest.fixture(scope="module")
def model():
    return train(SAMPLE_CALLS)


def label_of(model, tmp_path, samples, rate=RATE):
    (answer,) = model.classify(write(tmp_path / "clip.wav", samples, rate, subtype="FLOAT"))
    return answer


def sweeps(low, high, rate, seconds, period, seed):
    """Repeated glides from `low` to `high` Hz, by an individual of its own, over hiss."""
    random = np.random.default_rng(seed)
    time = np.arange(round(seconds * rate)) / rate
    along = (time / (period * random.uniform(0.95, 1.05))) % 1 * 3
    pitch = low * (high / low) ** np.minimum(along, 1) * random.uniform(0.97, 1.03)
    call = np.sin(2 * np.pi * np.cumsum(pitch) / rate) * np.sin(np.pi * np.minimum(along, 1))
    return (0.3 * call + random.normal(0, 0.005, len(time))).astype(np.float32)


def chorus(centre, seed, seconds=4.0):
    """So many callers that the sound never pauses."""
    random = np.random.default_rng(seed)
    band = butter(4, (0.92 * centre, 1.08 * centre), "bandpass", fs=RATE, output="sos")
    hiss = random.normal(0, 1, (2, round(seconds * RATE)))
    return (0.3 * sosfilt(band, hiss[0]) + 0.003 * hiss[1]).astype(np.float32)


def test_it_names_individuals_that_it_has_not_heard(model):
    answers = model.classify(SAMPLE_CLIPS)
    right = [answer.example.file.name.startswith(answer.label) for answer in answers]
    assert len(right) == 16 and sum(right) >= 14


@pytest.mark.parametrize("method", ["auto", "aa-imk-simplex", "conv-codes"])
@pytest.mark.parametrize(
    ("rate", "seconds", "period", "calls"),
    [
        (384_000, 0.3, 0.03, [(150_000, 110_000), (110_000, 150_000), (60_000, 40_000)]),
        (44_100, 3.0, 0.7, [(100, 150), (150, 100), (240, 250)]),
    ],
    ids=["bats", "low frogs"],
)
def test_the_band_follows_the_calls(tmp_path, method, rate, seconds, period, calls):
    for number, (low, high) in enumerate(calls):
        for seed in range(4):
            folder = tmp_path / ("new" if seed == 3 else "train") / f"kind {number}"
            write(folder / f"{seed}.wav", sweeps(low, high, rate, seconds, period, seed), rate)
    model = train(tmp_path / "train", method)
    bottom, top = model.front_end.band_
    assert bottom <= np.min(calls) and np.max(calls) <= top <= 8 * np.max(calls)
    assert [a.label for a in model.classify(tmp_path / "new")] == ["kind 0", "kind 1", "kind 2"]


def test_a_setting_overrides_the_band(tmp_path):
    folder = pond(tmp_path, 1)
    model = train(folder, settings={"low_hz": 700, "high_hz": 5000})
    assert model.front_end.band_ == (700, 5000)
    with pytest.raises(SettingError, match="high_hz"):
        train(folder, settings={"low_hz": 5000, "high_hz": 700})


@pytest.mark.parametrize("method", ["auto", "daa-imk-simplex", "min-hash"])
def test_silence_and_hiss_are_unknown_with_the_reason_and_the_classes(tmp_path, method):
    model = train(pond(tmp_path / "pond", 2), method)
    hiss = np.random.default_rng(0).normal(0, 0.1, 3 * RATE).astype(np.float32)
    for samples in (np.zeros(RATE, np.float32), np.full(RATE, 0.2, np.float32), hiss, hiss[:40]):
        answer = label_of(model, tmp_path, samples)
        assert (answer.label, answer.confidence) == ("unknown", 0)
        assert all(name in answer.reason for name in POND)
        assert sum(answer.scores.values()) == pytest.approx(1)


@pytest.mark.parametrize("kind", ["wind", "rain", "stream"])
def test_weather_is_unknown(model, tmp_path, kind):
    assert label_of(model, tmp_path, background_noise(kind, 4, seed=11)).label == "unknown"


def test_a_chorus_that_fills_the_file_is_a_sound(tmp_path):
    for centre in (1200, 3000):
        for seed in range(3):
            write(tmp_path / "train" / str(centre) / f"{seed}.wav", chorus(centre, seed), RATE)
    model = train(tmp_path / "train")
    assert label_of(model, tmp_path, chorus(1230, 7)).label == "1200"
    assert label_of(model, tmp_path, chorus(2950, 8)).label == "3000"


def test_one_target_against_background(tmp_path):
    folder = tmp_path / "train"
    for number, file in enumerate(sorted((SAMPLE_CALLS / POND[0]).iterdir())[:3]):
        write(folder / "frog" / f"{number}.wav", *soundfile.read(file))
        kind = ("wind", "stream", "insects")[number]
        write(folder / "Background" / f"{number}.wav", background_noise(kind, 3, seed=number), RATE)
    model = train(folder)
    frogs = model.classify(sorted(SAMPLE_CLIPS.glob(f"{POND[0]}*")))
    assert [answer.label for answer in frogs] == ["frog", "frog"]
    assert label_of(model, tmp_path, background_noise("rain", 3, seed=9)).label == "Background"


def test_a_class_of_quiet_clips_is_an_answer_whatever_its_name(tmp_path):
    folder = pond(tmp_path / "train", 3)
    for seed in range(4):
        write(folder / "nothing" / f"{seed}.wav", background_noise("quiet", 3, seed=seed), RATE)
    assert (
        label_of(train(folder), tmp_path, background_noise("quiet", 3, seed=9)).label == "nothing"
    )


def test_one_recording_a_class_is_enough(tmp_path):
    model = train(pond(tmp_path, 1))
    answers = model.classify([next(SAMPLE_CLIPS.glob(f"{name}_10*")) for name in POND])
    assert model.calibration.n_held_out_ == 0
    assert tuple(answer.label for answer in answers) == POND
    assert all(0.5 < answer.confidence < 0.9999 for answer in answers)


def test_calls_cut_out_with_no_pause_around_them_are_not_taken_for_noise(tmp_path):
    def whistle(pitch, seed):
        return sweeps(pitch, 1.02 * pitch, RATE, 0.15, 0.5, seed)

    for pitch in (2000, 3000, 4500):
        for seed in range(3):
            write(tmp_path / "train" / str(pitch) / f"{seed}.wav", whistle(pitch, seed), RATE)
    model = train(tmp_path / "train")
    assert [label_of(model, tmp_path, whistle(p, 5)).label for p in (2000, 4500)] == [
        "2000",
        "4500",
    ]


def test_a_seed_gives_the_same_file_on_any_number_of_threads(tmp_path):
    folder = pond(tmp_path / "pond")
    for n_threads in (1, 3):
        with limit_threads(n_threads):
            train(folder, seed=4).save(tmp_path / f"{n_threads}.archesong")
    assert (tmp_path / "1.archesong").read_bytes() == (tmp_path / "3.archesong").read_bytes()


def test_a_label_is_explained_by_training_sounds_of_that_class(model, tmp_path):
    model.save(tmp_path / "model.archesong")
    clip = next(SAMPLE_CLIPS.glob("wavy whistler*"))
    matches = load_model(tmp_path / "model.archesong").explain(clip, "wavy whistler")
    own = {file.name for file in (SAMPLE_CALLS / "wavy whistler").iterdir()}
    assert matches and all(match.source.name in own and match.source.excerpt for match in matches)


def test_real_birds_are_named_and_real_background_is_not(shared_data, tmp_path):
    import pandas as pd

    birds, activity = (pd.read_csv(shared_data / f"{name}.csv") for name in ("birds20", "activity"))
    birds["file"] = [shared_data / file for file in birds.file]
    birds[birds.split1 == "train"].to_csv(tmp_path / "train.csv", index=False)
    model, test = train(tmp_path / "train.csv"), birds[birds.split1 == "test"]
    answers = zip(model.classify(test.file), test.label, strict=True)
    kept = [a.label == label for a, label in answers if max(a.scores, key=a.scores.get) == label]
    assert len(kept) > 0.62 * len(test) and np.mean(kept) >= 0.9
    empty = [shared_data / file for file in activity.file[activity.label == "no bird"]]
    assert np.mean([answer.label == "unknown" for answer in model.classify(empty)]) >= 0.9
