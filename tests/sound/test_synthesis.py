from collections import Counter

import numpy as np
import pytest
from scipy import signal

from archesong.errors import SettingError
from archesong.sound.synthesis import (
    BACKGROUNDS,
    VOICES,
    Note,
    Voice,
    background_noise,
    random_voices,
    record,
    soundscape,
)

TONE = Voice("tone", (Note((2000, 2000), 0.5),), variation=0)


def peak_hertz(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


def test_a_seed_gives_one_recording_and_another_seed_another_individual():
    first, again, other = (record(VOICES["wavy whistler"], seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.samples, again.samples)
    assert first.events == again.events
    assert first.events[0].band != other.events[0].band


@pytest.mark.parametrize(("pitch", "rate"), [(0.06, 8000), (1, 22050), (60, 384000)])
def test_a_voice_can_be_moved_to_any_pitch_and_rate(pitch, rate):
    scene = record(TONE.scaled(pitch), 1, rate=rate, snr_db=20)
    assert (len(scene.samples), scene.samples.dtype) == (rate, np.float32)
    heard = peak_hertz(scene.samples, rate)
    assert heard == pytest.approx(2000 * pitch, rel=0.03)
    assert scene.events[0].band[0] <= heard <= scene.events[0].band[1]


def test_harmonics_above_half_the_rate_do_not_fold_back():
    voice = Voice("stack", (Note((3000, 3000), 0.5, richness=3),))
    hertz, power = signal.welch(voice.sing(8000, np.random.default_rng(0)), 8000)
    assert power[hertz < 2500].sum() < 1e-3 * power.sum()


def test_pulses_come_at_their_rate():
    voice = Voice("pulses", (Note((1000, 1000), 1.0, pulse_rate=40),))
    envelope = np.abs(signal.hilbert(voice.sing(8000, np.random.default_rng(0))))
    beats = signal.sosfilt(signal.butter(4, 10, "high", fs=8000, output="sos"), envelope)
    assert peak_hertz(beats, 8000) == pytest.approx(40, rel=0.1)


@pytest.mark.parametrize("snr_db", [0, 20])
def test_the_event_is_where_the_call_is_and_as_loud_as_asked(snr_db):
    scene = record(TONE, 1.2, background="quiet", snr_db=snr_db)
    (event,) = scene.events
    first, last = round(event.start * scene.rate), round(event.end * scene.rate)
    ratio = scene.samples[first:last].var() / scene.samples[:first].var()
    assert 10 * np.log10(ratio - 1) == pytest.approx(snr_db, abs=1)


def test_loud_and_overlong_calls_stay_within_the_recording():
    scene = record(TONE, 0.3, snr_db=60)
    assert np.abs(scene.samples).max() < 1
    assert [(event.start, event.end) for event in scene.events] == [(0, 0.3)]


def test_random_voices_differ_and_fit_in_a_second():
    voices = random_voices(50)
    assert len({voice.name for voice in voices}) == len({voice.notes for voice in voices}) == 50
    assert voices[:7] == random_voices(7) != random_voices(7, seed=1)
    for seed, voice in enumerate(voices):
        assert all(0 < event.start < event.end < 1 for event in record(voice, 1, seed=seed).events)


def test_a_soundscape_has_every_voice_as_often_as_asked():
    scene = soundscape(list(VOICES.values()), 30, rate=16000, calls_per_minute=32)
    assert Counter(event.label for event in scene.events) == dict.fromkeys(VOICES, 2)
    assert all(0 <= event.start < event.end <= 30 for event in scene.events)
    assert soundscape([], 2).events == soundscape([TONE], 2, calls_per_minute=0).events == ()


@pytest.mark.parametrize("kind", BACKGROUNDS)
@pytest.mark.parametrize("rate", [2000, 250000])
def test_backgrounds_are_equally_loud_at_any_rate(kind, rate):
    assert background_noise(kind, 0.5, rate=rate).std() == pytest.approx(0.01, rel=1e-3)


def test_impossible_requests_are_explained():
    with pytest.raises(SettingError, match="Choose from quiet"):
        record(TONE, background="traffic")
    with pytest.raises(SettingError, match="too high"):
        record(TONE.scaled(20))
    with pytest.raises(SettingError, match="too short"):
        record(TONE, 0)
