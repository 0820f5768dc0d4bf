"""Spectro-temporal modulation: how fast a sound pulses and sweeps, and how its partials lie.

Only magnitudes are kept, so a vector says little about when within its window a note came. That
lets another bird's song, with its notes in another order, still match.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy.fft
from numba import njit

from archesong.arrays import Floats, Integers, unit_rows

_COMPRESSION = 0.375
_FINEST_EMPHASIS = 2.1


class Ripples(NamedTuple):
    """One bank of modulation filters."""

    length: int
    """Frames in a window."""
    n_rates: int
    """Rates on each side of zero. The sides are upward and downward sweeps."""
    scales: tuple[tuple[float, float], ...]
    """Along frequency: cycles a band, and the spread in bands."""
    step: int
    """Bands between the places along frequency."""

    def frames(self, centres: Integers) -> Integers:
        """Shape (windows, length): the frames of the window around each of `centres`."""
        return centres[:, None] + np.arange(self.length) - self.length // 2

    def energies(self, levels: Floats, rows: Integers) -> Floats:
        """A unit vector for each window of `rows`. Rows outside `levels` are silent."""
        filters = _along_frequency(levels.shape[1], self.scales, self.step)
        taper, pooling = _along_time(self.length, self.n_rates)
        windows = _tapered(levels @ filters, rows, taper)
        spectra = scipy.fft.fft(windows.view(np.complex64), axis=1, overwrite_x=True)
        energies = (pooling @ np.abs(spectra) ** 2) ** np.float32(_COMPRESSION)
        energies *= _emphasis(len(self.scales), energies.shape[2])
        return unit_rows(energies.reshape(len(rows), -1))


@njit(nogil=True, cache=True)
def _tapered(frames: Floats, rows: Integers, taper: Floats) -> Floats:
    """Shape (*rows.shape, columns): those rows of `frames`, each window under the taper."""
    windows = np.empty((*rows.shape, frames.shape[1]), np.float32)
    for window in range(len(rows)):
        for place, row in enumerate(rows[window]):
            weight = taper[place] * (0 <= row < len(frames))
            frame = frames[min(max(row, 0), len(frames) - 1)]
            for column in range(len(frame)):
                windows[window, place, column] = weight * frame[column]
    return windows


@lru_cache(maxsize=8)
def _emphasis(n_scales: int, n_filters: int) -> Floats:
    """Fine ripples are weaker than the overall shape, though they say more about the species."""
    return np.linspace(1, _FINEST_EMPHASIS, n_scales, dtype="f4").repeat(n_filters // n_scales)


@lru_cache(maxsize=8)
def _along_frequency(n_bands: int, scales: tuple[tuple[float, float], ...], step: int) -> Floats:
    """Complex Gabor filters as columns, with real and imaginary parts side by side."""
    offsets = np.arange(n_bands)[:, None] - np.arange(step / 2, n_bands, step)
    filters = []
    for cycles, spread in scales:
        envelope = np.exp(-0.5 * (offsets / spread) ** 2) * (np.abs(offsets) < 5 * spread)
        envelope /= envelope.sum(axis=0)
        wave = envelope * np.exp(2j * np.pi * cycles * offsets)
        filters.append(wave - envelope * wave.sum(axis=0) if cycles else wave)
    return np.ascontiguousarray(np.hstack(filters), np.complex64).view(np.float32)


@lru_cache(maxsize=8)
def _along_time(length: int, n_rates: int) -> tuple[Floats, Floats]:
    """The window, and triangles that pool its Fourier terms into rates about an octave wide."""
    cycles = np.fft.fftfreq(length, 1 / length)
    places = np.sign(cycles) * np.log1p(np.abs(cycles) / 1.5)
    spacing = 0.92 * np.log1p(length / 3) / n_rates
    pooling = np.maximum(
        1 - np.abs(places / spacing - np.arange(-n_rates, n_rates + 1)[:, None]), 0
    )
    return np.hanning(length + 2)[1:-1].astype(np.float32), pooling.astype(np.float32)
