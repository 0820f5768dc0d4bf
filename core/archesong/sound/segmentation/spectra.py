"""Power in frequency channels, on a grid that belongs to the recording and not to the clip.

Frames are counted from the start of the recording and channels are fixed in Hz, so neither the
sample rate nor the place where a clip was cut moves them.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numba import njit
from scipy import fft

from archesong.arrays import Floats, Integers
from archesong.errors import SettingError
from archesong.sound.clip import Band, Clip

LOWEST_HERTZ = 100.0
"""Where the search starts if no band is given. It ends at half the sample rate."""

_HOP_SECONDS = 0.008
_WINDOW_HOPS = 4 / 3
_LONGER_FRAMES_BELOW_HERTZ = (1500, 600)
_SHORTER_FRAMES_ABOVE_HERTZ = (10_000, 20_000)
_CHANNEL_OCTAVES = 1 / 5
_NARROWEST_CHANNEL_BINS = 2
_SAMPLES_A_BATCH = 1 << 15  # A batch and its spectra stay in the processor's cache.


def hop_seconds(band: Band | None) -> float:
    """The time between frames: longer for low voices, shorter for high ones."""
    if band is None:
        return _HOP_SECONDS
    if not 0 <= band[0] < band[1] < math.inf:
        raise SettingError(f"A band runs from a lower to a higher frequency, not {band}.")
    low, high = band
    longer = sum(high <= hertz for hertz in _LONGER_FRAMES_BELOW_HERTZ)
    shorter = sum(low >= hertz for hertz in _SHORTER_FRAMES_ABOVE_HERTZ)
    return _HOP_SECONDS * 2.0 ** (longer - shorter)


@dataclass(frozen=True)
class Spectra:
    """Row i of `power` is the frame from `(first + i) * hop` seconds to one hop later.

    Attributes
    ----------
    power : (frames, channels), the mean over each channel's bins and over three frames; 0 in
        digital silence
    edges : (channels + 1,), in Hz
    spread : (channels,), about the standard deviation in dB of steady noise's power
    window_power : the `power` of white noise of variance 1
    """

    power: Floats
    first: int
    hop: float
    edges: Floats
    spread: Floats
    window_power: float


def channel_spectra(clip: Clip, band: Band | None) -> Spectra:
    """The frames whose windows lie wholly in the clip, its margin included."""
    hop = hop_seconds(band)
    window, bin_edges = _layout(clip.rate, band)
    size = len(window)
    origin = round(clip.offset * clip.rate)
    frames = np.arange(int(clip.offset / hop), (origin + len(clip.samples)) / clip.rate / hop)
    starts = np.floor((frames + 0.5) * (hop * clip.rate) - size / 2).astype(np.int64) - origin
    inside = (starts >= 0) & (starts + size <= len(clip.samples))
    frames, starts = frames[inside], starts[inside]

    samples = np.ascontiguousarray(clip.samples, np.float32)
    power = np.empty((len(starts), len(bin_edges) - 1), np.float32)
    batch = np.empty((max(_SAMPLES_A_BATCH // size, 8), size), np.float32)
    for row in range(0, len(starts), len(batch)):
        rows = slice(row, row + len(batch))
        windowed = batch[: len(starts[rows])]
        _cut_frames(samples, starts[rows], window, windowed)
        _pool_bins(fft.rfft(windowed).view(np.float32), bin_edges, power[rows])
    edges = np.clip((bin_edges - 0.5) * clip.rate / size, *(band or (0, clip.rate / 2)))
    # Under the window, two neighbouring bins are worth about one independent value.
    independent = 3 * (np.diff(bin_edges) + 1) / 2
    spread = (10 / np.log(10) / np.sqrt(independent)).astype(np.float32)
    first = int(frames[0]) if len(frames) else 0
    return Spectra(_smoothed(power), first, hop, edges, spread, float(window @ window))


@lru_cache(maxsize=64)
def _layout(rate: int, band: Band | None) -> tuple[Floats, Integers]:
    """The window, and the first bin of each channel followed by the end of the last."""
    seconds = _WINDOW_HOPS * hop_seconds(band)
    size = fft.next_fast_len(max(int(0.98 * seconds * rate), 8), real=True)
    window = np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2
    low, high = band or (LOWEST_HERTZ, math.inf)
    high = min(high, rate / 2)
    edges = [low]
    while edges[-1] < high:
        edges.append(
            max(edges[-1] * 2**_CHANNEL_OCTAVES, edges[-1] + _NARROWEST_CHANNEL_BINS / seconds)
        )
    bins = np.unique(np.ceil(np.clip(edges, rate / size, high) * size / rate).astype(np.int64))
    if len(bins) > 2 and bins[-1] - bins[-2] < _NARROWEST_CHANNEL_BINS:
        bins = np.delete(bins, -2)
    elif len(bins) == 1 and low < high:
        bins = np.array([bins[0] - 1, bins[0] + 1])
    return window.astype(np.float32), bins


@njit(nogil=True, cache=True, fastmath=True)
def _cut_frames(samples: Floats, starts: Integers, window: Floats, frames: Floats) -> None:
    size = len(window)
    for row in range(len(starts)):
        frame, out = samples[starts[row] : starts[row] + size], frames[row]
        # The offset is measured from one of the samples, so that a constant gives exact zeros.
        anchor, total = frame[0], np.float32(0)
        for i in range(size):
            out[i] = (frame[i] - anchor) * window[i]
            total += out[i]
        offset = total * np.float32(2 / size)
        for i in range(size):
            out[i] -= offset * window[i]


@njit(nogil=True, cache=True, fastmath=True)
def _pool_bins(spectra: Floats, bin_edges: Integers, power: Floats) -> None:
    """`spectra` holds real and imaginary parts in turn."""
    for row in range(len(spectra)):
        for channel in range(len(bin_edges) - 1):
            parts = spectra[row, 2 * bin_edges[channel] : 2 * bin_edges[channel + 1]]
            total = np.float32(0)
            for i in range(len(parts)):
                total += parts[i] * parts[i]
            power[row, channel] = total / np.float32(len(parts) // 2)


@njit(nogil=True, cache=True)
def _smoothed(power: Floats) -> Floats:
    """The mean of each three frames; at the ends, of the nearest three."""
    smooth = np.zeros_like(power)
    if len(power) >= 3:
        for row in range(len(power)):
            middle = min(max(row, 1), len(power) - 2)
            for channel in range(power.shape[1]):
                total = power[middle - 1, channel] + power[middle, channel]
                smooth[row, channel] = (total + power[middle + 1, channel]) / np.float32(3)
    return smooth
