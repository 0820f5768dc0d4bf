"""A spectrogram with the place taken out of it: no noise floor, rumble or echo."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit

from archesong.arrays import Floats
from archesong.sound.band import PASSBAND
from archesong.sound.clip import Band, Clip

_SUBTRACTED = 2.0  # times the median, which most of the noise stays under
_EQUALISED = 0.1  # dividing by the whole floor would turn faint hiss into calls
_EQUALISED_SMOOTHLY = 0.25
_RUMBLE_SLOPE = 1.5
_ECHO_SHARE, _ECHO_FRAMES = 1.05, 3.0
_COMPRESSION = 0.35
_HUMP = 4.0  # how far the floor may rise above its neighbourhood before it counts as a sound
_STEADY_SHARE = 0.006  # enough to be heard when nothing else is
_SHORTEST_FOR_FLOOR = 200  # frames; a shorter clip may be all call
_OUTSIDE_MARKED_BAND = 0.03


class Bank(NamedTuple):
    """Triangular filters: evenly spaced in the lowest tenth of the band, in octaves above."""

    filters: Floats
    centres: Floats


class Floor(NamedTuple):
    """What a clip's bands hold when nothing calls, and how to weigh them."""

    noise: Floats
    steady: Floats
    """The part of `noise` that is a narrow, steady sound, such as a chorus."""
    gain: Floats


@lru_cache(maxsize=32)
def filter_bank(band: Band, rate: int, n_fft: int, n_bands: int) -> Bank:
    """`n_bands` filters over `band`, none narrower than a bin."""
    knee = band[1] / 10
    bottom, top = np.log1p(np.array(band) / knee)
    edges = knee * np.expm1(np.linspace(bottom, top, n_bands + 2))
    widths = np.maximum((edges[2:] - edges[:-2]) / 2, rate / n_fft)
    distances = np.abs(np.fft.rfftfreq(n_fft, 1 / rate) - edges[1:-1, None])
    filters = np.maximum(1 - distances / widths[:, None], 0)
    filters /= filters.sum(axis=1, keepdims=True)
    return Bank(filters.astype(np.float32), edges[1:-1].astype(np.float32))


def noise_floor(power: Floats, centres: Floats, clip: Clip, n_frames: int) -> Floor:
    """The floor of a clip that is `n_frames` long, from the `power` of a sample of its frames."""
    recorded = centres <= max(PASSBAND * clip.rate, centres[0])
    median = np.sort(power, axis=0)[len(power) // 2]
    # The second term stands in for noise where the pauses are digital silence.
    least = 0.03 * np.sort(median[recorded])[recorded.sum() // 2] + 1e-7 * power.max() + 1e-12
    median = median + least
    smooth = np.exp(lower_envelope(np.log(median)[None], len(median) // 3)[0])
    steady = np.maximum(median - _HUMP * smooth, 0)
    noise = median - steady * max(1 - n_frames / _SHORTEST_FOR_FLOOR, 0) ** 0.5

    rumble = np.minimum(centres / min(centres[-1] / 5, 2000), 1) ** _RUMBLE_SLOPE
    gain = recorded * rumble * noise**-_EQUALISED * smooth**-_EQUALISED_SMOOTHLY
    if clip.band:
        inside = (centres >= clip.band[0] / 1.2) & (centres <= clip.band[1] * 1.2)
        gain = gain * np.where(inside, 1, _OUTSIDE_MARKED_BAND)
    return Floor(*(each.astype(np.float32) for each in (noise, steady, gain)))


def foreground(power: Floats, floor: Floor, frames_per_hop: int = 1) -> tuple[Floats, Floats]:
    """The compressed level of what rises above the floor, and each frame's amplitude."""
    decay = np.exp(-1 / (_ECHO_FRAMES * frames_per_hop))
    kept = _STEADY_SHARE * floor.steady
    energy = _without_echo(power, _SUBTRACTED * floor.noise, kept, floor.gain, decay, _ECHO_SHARE)
    amplitude = np.sqrt(energy.sum(axis=1))
    return np.power(energy, np.float32(_COMPRESSION), out=energy), amplitude


@njit(nogil=True, cache=True)
def _without_echo(
    power: Floats, subtracted: Floats, steady: Floats, gain: Floats, decay: float, share: float
) -> Floats:
    """Each band less a share of its own recent past, which is what an echo repeats."""
    energy = np.empty_like(power)
    past = np.zeros(power.shape[1], np.float32)
    keep, echo, residue, tiny = (
        np.float32(decay),
        np.float32(share),
        np.float32(0.02),
        np.float32(1e-20),  # keeps the arithmetic out of the slow subnormal range
    )
    for frame in range(len(power)):
        for band in range(power.shape[1]):
            above = max(power[frame, band] - subtracted[band], tiny)
            direct = max(above - echo * past[band], residue * above)
            energy[frame, band] = (direct + steady[band]) * gain[band] + tiny
            past[band] = above + keep * (past[band] - above)
    return energy


def lower_envelope(levels: Floats, width: int) -> Floats:
    """Each row of `levels` with its peaks narrower than `width` cut off, smoothed."""
    columns = np.ascontiguousarray(levels.T, np.float32)
    opened = -_running_minimum(-_running_minimum(columns, width | 1), width | 1)
    return opened.T @ smoothing_matrix(levels.shape[1], width / 5)


@njit(nogil=True, cache=True, fastmath=True)
def _running_minimum(values: Floats, width: int) -> Floats:
    """Down the rows."""
    least = np.empty_like(values)
    for row in range(len(values)):
        for column in range(values.shape[1]):
            least[row, column] = values[row, column]
        for near in range(max(row - width // 2, 0), min(row + width // 2 + 1, len(values))):
            for column in range(values.shape[1]):
                least[row, column] = min(least[row, column], values[near, column])
    return least


@lru_cache(maxsize=16)
def smoothing_matrix(size: int, spread: float) -> Floats:
    """A row times this is the row under a Gaussian blur."""
    distances = np.subtract.outer(np.arange(size), np.arange(size)) / spread
    weights = np.exp(-0.5 * distances**2) * (np.abs(distances) < 4)
    return (weights / weights.sum(axis=0)).astype(np.float32)
