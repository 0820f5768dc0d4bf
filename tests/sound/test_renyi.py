from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

from archesong.errors import ArchesongError, SettingError
from archesong.sound.clip import Clip
from archesong.sound.segmentation import RenyiSegmenter
from archesong.sound.spectra import power_spectra
from archesong.sound.synthesis import VOICES, background_noise, record

RATE = 24000


def scene(seed, rate=RATE):
    return record(VOICES["nasal caller"], 4, rate=rate, seed=seed, background="quiet", snr_db=20)


def magnitudes(clip):
    return np.sqrt(power_spectra(clip.sound, 512, 256, 512))


@pytest.fixture(scope="module")
def calls():
    return [
        replace(one.clip, start=event.start, end=event.end)
        for one in map(scene, range(5))
        for event in one.events
    ]


@pytest.fixture(scope="module")
def segmenter(calls):
    return RenyiSegmenter().fit(calls)


def test_the_basis_is_the_leading_singular_vectors_of_the_call_frames(segmenter, calls):
    left = np.linalg.svd(np.vstack([magnitudes(call) for call in calls]).T, full_matrices=False).U
    np.testing.assert_allclose(np.abs(segmenter.basis_ @ left[:, :5]), np.eye(5), atol=1e-3)


def test_the_curve_equals_a_literal_loop(segmenter):
    clip = scene(10).clip
    shares = [special.softmax(segmenter.basis_ @ frame) for frame in magnitudes(clip)]
    entropy = [np.log(sum(share**0.7)) / 0.3 for share in shares]
    pairs = [entropy[i] + entropy[i + 1] for i in range(len(entropy) - 1)]
    smooth = np.array([np.mean(pairs[i - 5 : i + 5]) for i in range(5, len(pairs) - 5)])
    _, curve = segmenter.information(clip)
    assert (curve.min(), curve.max()) == (0, 1)
    np.testing.assert_allclose(stats.zscore(curve[5:-5]), stats.zscore(smooth), atol=1e-4)


@pytest.mark.parametrize("rate", [RATE, 44100])
def test_the_dips_are_the_calls_of_another_individual(segmenter, rate):
    heard = scene(11, rate)
    later = replace(heard.clip, offset=100.0, start=100.0, end=104.0)
    middles = [(call.start + call.end) / 2 - 100 for call in segmenter.find_calls(later)]
    inside = np.array([[e.start < middle < e.end for e in heard.events] for middle in middles])
    assert inside.any(axis=0).all()
    assert inside.any(axis=1).all()


def test_the_basis_is_all_of_its_state(segmenter):
    restored = RenyiSegmenter()
    restored.basis_ = segmenter.basis_.copy()
    assert restored.find_calls(scene(12).clip) == segmenter.find_calls(scene(12).clip)


@pytest.mark.parametrize("length", [0, 10, RATE])
def test_silence_has_no_calls(segmenter, length):
    assert segmenter.find_calls(Clip.whole(np.zeros(length, np.float32), RATE)) == []


def test_rescaling_finds_calls_in_noise_as_documented(segmenter):
    assert segmenter.find_calls(Clip.whole(background_noise("quiet", 3, rate=RATE), RATE))


def test_it_needs_calls_and_settings_that_can_work():
    with pytest.raises(ArchesongError, match="at least one call"):
        RenyiSegmenter().fit([])
    with pytest.raises(SettingError, match="order"):
        RenyiSegmenter(order=1)
