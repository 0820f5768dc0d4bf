"""Short-time spectra, for the front ends."""

from functools import lru_cache

import numpy as np
import scipy.fft
from numba import njit

from archesong.arrays import Floats, Integers
from archesong.threads import slices

_SAMPLES_AT_ONCE = 1 << 17  # keeps the windowed frames in the processor's cache


def power_spectra(
    samples: Floats,
    frame: int,
    hop: int,
    n_fft: int,
    filters: Floats | None = None,
    only: Integers | None = None,
) -> Floats:
    """The power of Hann-windowed frames, frame `i` centred on sample `i * hop`.

    Returns shape (frames, n_fft // 2 + 1), or (frames, bands) through `filters` (bands, bins).
    `only` lists the frames wanted, if not all are.
    """
    samples = np.ascontiguousarray(samples, np.float32)
    centres = hop * (np.arange(len(samples) // hop + 1) if only is None else only)
    width = n_fft // 2 + 1 if filters is None else len(filters)
    power = np.empty((len(centres), width), np.float32)
    for rows in slices(len(power), max(_SAMPLES_AT_ONCE // n_fft, 1)):
        windowed = _windowed(samples, centres[rows], _hann(frame))
        bins = np.abs(scipy.fft.rfft(windowed, n_fft))
        bins *= bins
        power[rows] = bins if filters is None else bins @ filters.T
    return power


@lru_cache(maxsize=16)
def _hann(length: int) -> Floats:
    return np.hanning(length + 1)[:-1].astype(np.float32)


@njit(nogil=True, cache=True)
def _windowed(samples: Floats, centres: Integers, window: Floats) -> Floats:
    """The frames around `centres`. Beyond both its ends the sound is mirrored."""
    size, period = len(window), max(2 * len(samples) - 2, 1)
    frames = np.empty((len(centres), size), np.float32)
    for row in range(len(centres)):
        first, frame = centres[row] - size // 2, frames[row]
        if 0 <= first <= len(samples) - size:
            inside = samples[first : first + size]
            for i in range(size):
                frame[i] = inside[i] * window[i]
        else:
            for i in range(size):
                place = (first + i) % period
                frame[i] = samples[min(place, period - place)] * window[i]
    return frames


def at_unit_peak(samples: Floats) -> Floats:
    """The samples without their gain, so that squaring them cannot overflow or underflow."""
    peak = max(samples.max(), -samples.min())
    return samples / peak if peak > 0 else samples
