"""Front ends: a clip in, sets of vectors out."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage, signal, stats

from archesong.sound.clip import Clip
from archesong.sound.front_ends import (
    MfccFrontEnd,
    ModulationFrontEnd,
    SuperFrameFrontEnd,
    WarpedMfccFrontEnd,
)
from archesong.sound.front_ends.foreground import lower_envelope, smoothing_matrix
from archesong.sound.front_ends.mfcc import warp
from archesong.sound.front_ends.ripples import Ripples
from archesong.sound.spectra import power_spectra
from tests.recordings import chirps

RATE = 22_050
KINDS = [MfccFrontEnd, WarpedMfccFrontEnd, SuperFrameFrontEnd, ModulationFrontEnd]


def fitted(kind):
    return kind(low_hz=250, high_hz=10_000).fit([], [])


def call_at(second, pitch=3000, seconds=5):
    time = np.arange(seconds * RATE) / RATE
    call = np.sin(2 * np.pi * pitch * time) * np.exp(-(((time - second) / 0.05) ** 2))
    return (call + np.random.default_rng(0).normal(0, 0.01, len(time))).astype(np.float32)


def test_spectra_are_scipys():
    samples = chirps()
    expected = (
        np.abs(128 * signal.stft(samples, nperseg=256, noverlap=192, boundary="even")[2]).T ** 2
    )
    np.testing.assert_allclose(power_spectra(samples, 256, 64, 256), expected, atol=1e-3)
    some = power_spectra(samples, 256, 64, 256, only=np.array([9, 2]))
    np.testing.assert_allclose(some, expected[[9, 2]], atol=1e-3)


@pytest.mark.parametrize(("kind", "width"), [*zip(KINDS, (390, 39, 500, 1656), strict=True)])
def test_vectors_have_the_stated_size_and_ignore_gain(kind, width):
    loud, quiet = (
        next(iter(fitted(kind).transform(Clip.whole(gain * call_at(2), RATE)).values())).vectors
        for gain in (np.float32(1), np.float32(2**-10))
    )
    assert loud.shape[1] == width and loud.dtype == np.float32
    np.testing.assert_allclose(quiet, loud, atol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("length", [1, 2, 50, 700])
@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("rate", [300, 8000, 500_000])
def test_the_shortest_and_emptiest_clips_give_finite_vectors(kind, length, level, rate):
    for view in fitted(kind).transform(Clip.whole(level * chirps()[9:][:length], rate)).values():
        assert len(view.vectors) == len(view.times) > 0 and np.isfinite(view.vectors).all()
        assert view.weights is None or view.weights.sum() > 0


def test_warped_values_are_normal_whatever_came_in():
    skewed = np.random.default_rng(0).exponential(size=(600, 2)).astype(np.float32)
    assert stats.kstest(warp(skewed, 150)[:, 0], "norm").pvalue > 0.05


def test_the_heaviest_vectors_lie_on_the_call_even_in_a_long_recording():
    views = fitted(ModulationFrontEnd).transform(Clip.whole(call_at(41.3, seconds=60), RATE))
    for view in views.values():
        assert view.times[view.weights.argmax()] == pytest.approx(41.3, abs=0.15)


def test_a_marked_band_picks_one_of_two_calls_at_the_same_time():
    front_end = fitted(ModulationFrontEnd)

    def vector(samples, band=None):
        clip = replace(Clip.whole(samples, RATE), start=1.95, end=2.05, marked=True, band=band)
        return front_end.transform(clip)["modulations"].vectors[0]

    low, high = call_at(2, 2500), call_at(2, 6000)
    for band, wanted, other in (((2300, 2700), low, high), ((5500, 6500), high, low)):
        assert vector(low + high, band) @ (vector(wanted) - vector(other)) > 0.3


def test_ripples_tell_the_direction_of_a_sweep_and_not_its_moment():
    ripples = Ripples(48, 5, ((0.12, 5.0),), 8)
    frames, bands = np.ogrid[:200, :32]
    up, down = (1 + np.cos(2 * np.pi * (0.12 * bands + sign * frames / 8)) for sign in (-1, 1))
    now, later = ripples.energies(up.astype(np.float32), ripples.frames(np.array([80, 83])))
    (opposite,) = ripples.energies(down.astype(np.float32), ripples.frames(np.array([80])))
    assert now @ later > 0.99 and now @ opposite < 0.5


def test_the_lower_envelope_is_a_smoothed_opening():
    levels = np.random.default_rng(0).normal(size=(4, 96)).astype(np.float32)
    opened = ndimage.grey_opening(levels, (1, 21), mode="nearest")
    expected = opened @ smoothing_matrix(96, 21 / 5)
    np.testing.assert_allclose(lower_envelope(levels, 21), expected, atol=1e-5)
