import io
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from scipy import signal

from archesong.errors import SettingError
from archesong.sound.clip import Clip
from archesong.sound.decoding import resample
from archesong.sound.segmentation import context_seconds, find_calls
from archesong.sound.synthesis import VOICES, background_noise, record, soundscape

RATE = 32000


def noise(seconds, rate=RATE, seed=0):
    return 0.01 * np.random.default_rng(seed).standard_normal(round(seconds * rate), np.float32)


def with_tones(samples, *tones, rate=RATE):
    """Each tone is (start, end, hertz, amplitude)."""
    samples = samples.copy()
    for start, end, hertz, amplitude in tones:
        at = np.arange(round(start * rate), round(end * rate))
        fade = signal.windows.tukey(len(at), min(0.02 / (end - start), 0.5))
        samples[at] += amplitude * fade * np.sin(2 * np.pi * hertz * at / rate)
    return Clip.whole(samples, rate)


def times(calls):
    return np.array([(call.start, call.end) for call in calls]).reshape(-1, 2)


def assert_finds(calls, tones, slack=0.025):
    np.testing.assert_allclose(times(calls), [tone[:2] for tone in tones], atol=slack)
    for call, (_, _, hertz, _) in zip(calls, tones, strict=True):
        assert hertz / 1.6 < call.band[0] < hertz < call.band[1] < hertz * 1.6


TONES = [(0.0, 0.2, 3000, 0.1), (1.0, 1.05, 7000, 0.03), (1.5, 3.5, 1200, 0.5), (4.8, 5, 5000, 0.1)]


def test_calls_get_their_times_and_bands_up_to_the_ends_of_the_recording():
    assert_finds(find_calls(with_tones(noise(5), *TONES)), TONES)


@pytest.mark.parametrize(("gain", "offset"), [(1e-4, 0), (32768, 0), (1, 0.5), (0.03, -0.2)])
def test_gain_and_dc_change_nothing(gain, offset):
    clip = with_tones(noise(5), *TONES)
    assert find_calls(replace(clip, samples=clip.samples * gain + offset)) == find_calls(clip)


@pytest.mark.parametrize("rate", [16000, 22050, 44100, 96000, 500000])
def test_the_sample_rate_changes_nothing(rate):
    samples = resample(with_tones(noise(5), *TONES).samples, RATE, rate)
    assert_finds(find_calls(Clip.whole(samples, rate)), TONES)


@pytest.mark.parametrize(
    ("rate", "band", "tones", "slack"),
    [
        (8000, (60, 400), [(1, 1.6, 110, 0.05), (3, 3.4, 110, 0.05)], 0.07),
        (384000, (20e3, 190e3), [(1, 1.004, 150e3, 0.2), (1.03, 1.034, 45e3, 0.2)], 0.005),
    ],
    ids=["frog", "bat"],
)
def test_the_band_is_followed(rate, band, tones, slack):
    outside = (2, 2.3, 2500, 0.1)
    clip = with_tones(noise(4, rate), *tones, outside, rate=rate)
    calls = find_calls(clip, band)
    np.testing.assert_allclose(times(calls), [tone[:2] for tone in tones], atol=slack)
    for call, tone in zip(calls, tones, strict=True):
        assert band[0] <= call.band[0] < tone[2] < call.band[1] <= band[1]
    assert find_calls(replace(clip, band=band)) == calls


def test_a_bat_is_found_without_a_band():
    scene = record(VOICES["fast triller"].scaled(12, 2), 1, rate=250000, background="quiet")
    calls = find_calls(scene.clip)
    assert calls
    assert all(call.band[0] > 30000 for call in calls)


def test_a_band_may_be_narrow_or_out_of_reach():
    clip = with_tones(noise(2), (1, 1.3, 3000, 0.1))
    assert_finds(find_calls(clip, (2995, 3005)), [(1, 1.3, 3000, 0.1)])
    assert find_calls(clip, (20000, 60000)) == []


@pytest.mark.parametrize("band", [(3000, 1000), (500, 500), (-1, 500), (0, np.nan)])
def test_an_impossible_band_is_refused(band):
    with pytest.raises(SettingError, match="band"):
        find_calls(Clip.whole(noise(1), RATE), band)


@pytest.mark.parametrize("length", [0, 1, 300, 700, 1000, RATE])
@pytest.mark.parametrize("level", [0, 0.3])
def test_silence_has_no_calls(length, level):
    assert find_calls(Clip.whole(np.full(length, level, np.float32), RATE)) == []


@pytest.mark.parametrize("seconds", [0.05, 0.3, 1, 60])
@pytest.mark.parametrize("rate", [8000, 48000])
def test_steady_noise_has_no_calls(seconds, rate):
    assert find_calls(Clip.whole(noise(seconds, rate), rate)) == []
    assert find_calls(Clip.whole(background_noise("quiet", seconds, rate=rate), rate)) == []


def test_a_hum_is_background():
    hum = 0.2 * np.sin(2 * np.pi * 400 * np.arange(5 * RATE) / RATE).astype(np.float32)
    assert_finds(find_calls(with_tones(noise(5) + hum, TONES[1])), [TONES[1]])


def test_noise_that_sets_in_and_stays_is_no_call():
    samples = np.concatenate([noise(6.3), 20 * noise(6.1, seed=1), noise(6, seed=2)])
    assert find_calls(Clip.whole(samples, RATE)) == []


@pytest.mark.parametrize("seconds", [0.8, 5])
def test_digital_silence_does_not_make_a_call_of_the_noise_beside_it(seconds):
    samples, tone = np.pad(noise(seconds), round(4.3 * RATE)), (4.6, 4.7, 3000, 0.1)
    assert find_calls(Clip.whole(samples, RATE)) == []
    assert_finds(find_calls(with_tones(samples, tone)), [tone])


def test_calls_in_digital_silence_are_found():
    tones = [(0.5, 0.6, 3000, 0.5), (1.4, 2.9, 5000, 0.5)]
    assert_finds(find_calls(with_tones(np.zeros(4 * RATE, np.float32), *tones)), tones)


@pytest.mark.parametrize(("codec", "compression"), [("MP3", 0.6), ("MP3", 0.9), ("OGG", 0.9)])
def test_a_codecs_low_pass_makes_no_calls(codec, compression):
    tone, file = (2, 2.3, 3000, 0.1), io.BytesIO()
    clip = with_tones(background_noise("quiet", 8, rate=44100), tone, rate=44100)
    soundfile.write(file, clip.samples, 44100, format=codec, compression_level=compression)
    file.seek(0)
    assert_finds(find_calls(Clip.whole(*soundfile.read(file, dtype="float32"))), [tone], 0.06)


def test_noise_that_flickers_above_a_low_pass_is_no_call():
    samples = noise(6)
    below = signal.sosfiltfilt(signal.butter(20, 9000, fs=RATE, output="sos"), samples)
    open_frames = np.arange(len(samples)) % 16000 < 1500
    assert find_calls(Clip.whole(np.where(open_frames, samples, below), RATE)) == []


def test_only_the_sound_is_searched_and_times_are_the_recordings():
    clip = replace(with_tones(noise(5), *TONES), offset=3600.0, start=3600.5, end=3602.0)
    assert_finds(find_calls(clip), [(3601, 3601.05, 7000, 0), (3601.5, 3602, 1200, 0)])


def test_calls_at_the_same_time_can_be_had_apart():
    tones = [(1.0, 1.6, 1000, 0.1), (1.2, 2.0, 5500, 0.1), (1.8, 2.3, 1000, 0.1)]
    clip = with_tones(noise(4), *tones)
    assert_finds(find_calls(clip, separate=True), tones)
    (together,) = find_calls(clip)
    assert together.band[0] < 1000 < 5500 < together.band[1]


def test_a_click_does_not_join_two_calls():
    tones = [(1.0, 1.6, 1000, 0.1), (1.2, 2.0, 5500, 0.1)]
    clip = with_tones(noise(4), *tones)
    clip.samples[round(1.404 * RATE)] = 1
    assert_finds(find_calls(clip, separate=True), tones)


def test_an_overtone_is_no_call_of_its_own():
    fundamental = (1.0, 1.5, 2500, 0.2)
    clip = with_tones(noise(3), fundamental, (1.0, 1.5, 5000, 0.04))
    assert_finds(find_calls(clip, separate=True), [fundamental])


@pytest.fixture(scope="module")
def busy():
    """Many calls, noise that swells, and a sweep that goes on for longer than any call may."""
    scene = soundscape(list(VOICES.values()), 90, background="wind", calls_per_minute=50)
    seconds = np.arange(25 * scene.rate) / scene.rate
    sweep = 0.05 * np.sin(2 * np.pi * (5000 * seconds + 400 * np.sin(2 * np.pi * seconds)))
    scene.samples[31 * scene.rate : 56 * scene.rate] += sweep
    return scene.clip


def test_calls_are_ordered_apart_and_of_bounded_length(busy):
    calls = find_calls(busy)
    assert all(before.end <= after.start for before, after in pairwise(calls))
    assert 4 < np.diff(times(calls)).max() < 4.1


@pytest.mark.parametrize("separate", [False, True])
@pytest.mark.parametrize("band", [None, (300, 1400)])
@pytest.mark.parametrize("block", [3.37, 20])
def test_blocks_give_exactly_the_calls_of_the_whole(busy, block, band, separate):
    found, context = [], context_seconds(band)
    for start in np.arange(0, busy.end, block):
        first = max(int((start - context) * busy.rate), 0)
        samples = busy.samples[first : int((start + block + context) * busy.rate)]
        offset = first / busy.rate
        clip = Clip(samples, busy.rate, offset, offset, (first + len(samples)) / busy.rate)
        calls = find_calls(clip, band, separate=separate)
        found += [call for call in calls if start <= call.start < start + block]
    assert len(found) > 20
    assert found == find_calls(busy, band, separate=separate)


@pytest.mark.parametrize("name", VOICES)
def test_every_voice_is_found_where_it_calls(name):
    scene = record(VOICES[name], 4, background="quiet", snr_db=5)
    found, true = times(find_calls(scene.clip)), times(scene.events)
    inside = (found[:, None, 0] > true[:, 0] - 0.03) & (found[:, None, 1] < true[:, 1] + 0.15)
    assert inside.any(axis=0).all()
    assert inside.any(axis=1).all()
    assert np.diff(found).sum() > 0.5 * np.diff(true).sum()


def test_the_default_beats_renyi_on_real_recordings(shared_data):
    from benchmarks.segmentation import fitted_renyi, load_clips, scores

    renyi, clips = fitted_renyi(load_clips(range(1, 60, 2))), load_clips(range(2, 100, 2))
    default, other = scores(clips, find_calls), scores(clips, renyi.find_calls)
    assert default["Frame F1"] > max(other["Frame F1"], 0.6)
    assert default["Event F1"] > max(other["Event F1"], 0.5)
