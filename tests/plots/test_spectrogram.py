import numpy as np
import pytest

from archesong.plots.spectrogram import Box, spectrogram, spectrogram_figure
from archesong.sound.clip import Clip


def beep(hz, rate, seconds, at, length, offset=0.0):
    samples = 0.002 * np.random.default_rng(0).standard_normal(int(seconds * rate), np.float32)
    n = int(length * rate)
    samples[int(at * rate) :][:n] += np.sin(2 * np.pi * hz * np.arange(n) / rate) * np.hanning(n)
    return Clip(samples, rate, offset, offset, offset + seconds)


def brightest(picture):
    """The time and the frequency at the centre of the brightest pixels."""
    pixels = np.asarray(picture.image.convert("L"))
    row, column = (np.argwhere(pixels >= pixels.max() - 2).mean(axis=0) + 0.5) / pixels.shape
    low, high = picture.band
    return picture.start + column * (picture.end - picture.start), high - row * (high - low)


@pytest.mark.parametrize(("hz", "rate"), [(900, 48_000), (6000, 22_050), (55_000, 250_000)])
def test_a_frog_a_bird_and_a_bat_are_drawn_large_and_in_their_place(hz, rate):
    picture = spectrogram(beep(hz, rate, 1, at=0.3, length=0.1, offset=100))
    time, frequency = brightest(picture)
    assert time == pytest.approx(100.35, abs=0.01)
    assert frequency == pytest.approx(hz, rel=0.02)
    assert hz < picture.band[1] < 5 * hz


def test_a_chosen_band_is_kept():
    picture = spectrogram(beep(3000, 22_050, 1, at=0.5, length=0.2), (2500, 4500))
    assert picture.band == (2500, 4500)
    assert brightest(picture)[1] == pytest.approx(3000, abs=20)


def test_a_short_call_in_a_long_recording_shows_and_the_figure_stays_small():
    clip = beep(2000, 8000, 600, at=412.34, length=0.02)
    assert brightest(spectrogram(clip))[0] == pytest.approx(412.35, abs=0.6)
    boxes = [Box(start, start + 0.5, label=str(start)) for start in range(300)]
    figure = spectrogram_figure(clip, boxes)
    assert len(figure.to_json()) < 300_000
    assert len(figure.layout.annotations) < 30


@pytest.mark.parametrize("n_samples", [1, 10, 8000])
def test_silence_is_dark(n_samples):
    picture = spectrogram(Clip.whole(np.zeros(n_samples, np.float32), 8000))
    assert np.asarray(picture.image.convert("L")).max() < 50


def test_a_box_is_drawn_in_its_place_and_its_label_stays_text():
    box = Box(0.2, 0.4, (7000, 9000), "<i>x</i>", "#0072B2")
    figure = spectrogram_figure(beep(1000, 44_100, 1, at=0.5, length=0.1), [box])
    (outline,) = figure.data
    assert (set(outline.x), set(outline.y)) == ({0.2, 0.4, None}, {7, 9, None})
    assert figure.layout.yaxis.range[1] > 9
    assert figure.layout.annotations[0].text == "&lt;i&gt;x&lt;/i&gt;"
