"""Where in frequency a sound lies, and the analysis band that a training set needs."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import gammainccinv

from archesong.arrays import Floats
from archesong.errors import SettingError
from archesong.labels import is_background
from archesong.sound.clip import Band, Clip
from archesong.sound.spectra import at_unit_peak, power_spectra
from archesong.threads import map_threads

PASSBAND = 0.46
"""The share of a sample rate that resampling leaves untouched."""

RATES = (
    *(2_000, 4_000, 8_000, 11_025, 16_000, 22_050, 32_000, 48_000),
    *(64_000, 96_000, 128_000, 192_000, 256_000, 384_000, 500_000),
)
"""Analysis rates. Few and far apart, so that one recording more seldom changes the choice."""

_USUAL_BAND = (250.0, PASSBAND * 22_050)
_FALSE_ALARMS = 1e-4  # the chance that steady Gaussian noise stands out somewhere in a clip
_HUMP = 10 ** (8 / 10)  # how far a steady sound rises above the spectrum on both of its sides
_DYNAMIC_RANGE = 10 ** (-25 / 10)  # fainter harmonics do not widen the band
_HEADROOM_BELOW, _HEADROOM_ABOVE = 1.3, 1.1  # other individuals call lower and higher
_AUDIBLE = PASSBAND * 48_000


def analysis_rate(high_hz: float) -> int:
    """The lowest analysis rate that holds frequencies up to `high_hz`."""
    return next((rate for rate in RATES if PASSBAND * rate >= high_hz - 1e-6), RATES[-1])


def occupied_band(clip: Clip, within: Band | None = None) -> Band | None:
    """The frequencies at which something stands out, or None for silence and steady noise.

    A call stands out from the same band at other times. A chorus that fills the clip does not,
    but it stands out from the bands on both sides of it.
    """
    n_fft = int(np.clip(2 ** round(np.log2(0.02 * clip.rate)), 128, 2048))
    filters, centres, bins = _sixth_octaves(clip.rate, n_fft)
    low, high = within or (0.0, np.inf)
    kept = (centres >= low) & (centres <= high)
    if not kept.any() or not clip.sound.any() or len(clip.samples) < n_fft // 2:
        return None
    filters, centres, bins = filters[kept], centres[kept], bins[kept]
    hop = n_fft // 2
    power = power_spectra(at_unit_peak(clip.samples), n_fft, hop, n_fft, filters) + 1e-12
    first, last = (round((time - clip.offset) * clip.rate / hop) for time in (clip.start, clip.end))
    sound = power[max(min(first, len(power) - 1), 0) : last + 1]
    floor = np.median(power[:: 1 + len(power) // 512], axis=0)

    # Neighbouring Hann bins overlap, which halves the degrees of freedom of their mean.
    freedom = np.maximum(bins / 2, 1)
    chance = gammainccinv(freedom, _FALSE_ALARMS / sound.size) / gammainccinv(freedom, 0.5)
    uncertain_floor = 1 + 6 / np.sqrt(freedom * len(power))
    passing = np.where(sound > floor * chance * uncertain_floor, sound, 0) * bins
    passing[passing < _DYNAMIC_RANGE * passing.max()] = 0
    calls = np.sqrt(passing).sum(axis=0)

    below, above = np.minimum.accumulate(floor), np.minimum.accumulate(floor[::-1])[::-1]
    humps = np.where(floor > _HUMP * uncertain_floor * np.maximum(below, above), floor, 0)
    humps[humps < _DYNAMIC_RANGE * floor.max() / 100] = 0

    shares = [weights / weights.sum() for weights in (calls, humps) if weights.any()]
    if not shares:
        return None
    lowest, highest = np.searchsorted(np.cumsum(np.mean(shares, axis=0)), (0.05, 0.95))
    return float(centres[lowest]), float(centres[highest])


@lru_cache(maxsize=32)
def _sixth_octaves(rate: int, n_fft: int) -> tuple[Floats, Floats, Floats]:
    """Filters that average FFT bins over sixths of an octave, their centres and bin counts."""
    frequencies = np.fft.rfftfreq(n_fft, 1 / rate)
    usable = np.flatnonzero(frequencies <= PASSBAND * rate)[1:]
    _, band_of, bins = np.unique(
        np.round(6 * np.log2(frequencies[usable])), return_inverse=True, return_counts=True
    )
    filters = np.zeros((len(bins), len(frequencies)), np.float32)
    filters[band_of, usable] = 1 / bins[band_of]
    return filters, filters @ frequencies, bins.astype(np.float32)


def choose_band(
    clips: Sequence[Clip],
    labels: Sequence[str],
    low_hz: float | None = None,
    high_hz: float | None = None,
) -> Band:
    """The band that holds the typical call of every class, but for the edges that are given."""
    if low_hz is None or high_hz is None:
        low, high = _band_of_classes(clips, labels)
        if high_hz is None:
            high_hz = max(high, PASSBAND * analysis_rate(2 * (low_hz or 0)))
        if low_hz is None:
            low_hz = min(low, high_hz / 8)
    if high_hz < 1.2 * low_hz:
        raise SettingError(f"high_hz ({high_hz:g}) must be at least 1.2 times low_hz ({low_hz:g})")
    return float(low_hz), float(high_hz)


def _band_of_classes(clips: Sequence[Clip], labels: Sequence[str]) -> Band:
    bands = map_threads(_marked_or_occupied, clips)
    by_class: dict[str, list[Band]] = {}
    for label, band in zip(labels, bands, strict=True):
        if band and not is_background(label):
            by_class.setdefault(label, []).append(band)
    classes = list(by_class.values()) or [[_USUAL_BAND]]
    lows, highs = np.array([np.median(found, axis=0) for found in classes]).T
    # Most of what reaches from low frequencies to the top of hearing is rain, knocks and insects
    # together. Only a class that lives up there takes the band above the usual one.
    reach = np.maximum(3 * lows, _USUAL_BAND[1] / _HEADROOM_ABOVE)
    highs = np.where(highs > _AUDIBLE, highs, np.minimum(highs, reach))
    # A band that starts too low costs little, so a varied class gets room for its lower calls.
    lowest = max(min(np.quantile(found, 0.2, axis=0)[0] for found in classes), 20)
    highest = highs.max()

    # Headroom that the slowest recorder lacks would show the classifier which recorder it was.
    shared = max(PASSBAND * min(clip.rate for clip in clips), highest)
    fastest = PASSBAND * max(clip.rate for clip in clips)
    high = PASSBAND * analysis_rate(min(_HEADROOM_ABOVE * highest, shared, fastest))
    return 125 * 2 ** np.floor(np.log2(lowest / _HEADROOM_BELOW / 125)), high


def _marked_or_occupied(clip: Clip) -> Band | None:
    heard = occupied_band(clip, clip.band)
    return heard or clip.band
