"""The steady noise under each frequency channel, taken tile by tile on the recording's own grid."""

import numpy as np
from numba import njit

from archesong.arrays import Booleans, Floats
from archesong.sound.segmentation.spectra import Spectra

TILE_FRAMES = 64
"""The floor has one value for each tile of this many frames, counted from the recording's start."""

STEADY_TILES = 7
"""A sound that holds its level for this many tiles is background."""

_TYPICAL_QUANTILE = 0.6
_QUIET_QUANTILE = 0.15
_WIDEST_SPREAD_DB = 3.0  # between those two quantiles, beyond what steady noise shows
_GATED_TONE = 10 ** (15 / 10)  # over the channels an octave away
_STEEPEST_FALL = 10 ** (-3 / 10)  # from one channel to the next
_STOP_BAND_DEPTH = 10 ** (-25 / 10)
_LOWEST_CUTOFF_HERTZ = 3000.0
_OCTAVE_CHANNELS = 5


def noise_floor(spectra: Spectra) -> Floats:
    """The power of the background, (tiles, channels), from the tile of the first frame on."""
    tiles = np.sort(_tiles(spectra.power, spectra.first % TILE_FRAMES), axis=2)
    size = tiles.shape[2]
    # Digital silence says nothing of the noise around it. It sorts first, and is left out.
    silent = np.count_nonzero(tiles[:, 0] == 0, axis=1)
    typical, quiet = (
        tiles[np.arange(len(tiles)), :, (silent + quantile * (size - silent - 1)).astype(int)]
        for quantile in (_TYPICAL_QUANTILE, _QUIET_QUANTILE)
    )
    # Where song fills most of a tile, only the pauses show the noise.
    levels = np.minimum(typical, quiet * 10 ** ((_WIDEST_SPREAD_DB + 1.5 * spectra.spread) / 10))
    levels[silent == size] = np.inf
    _open_gated_tones(levels, silent > size // 8)
    floor = _steady_part(levels, STEADY_TILES)
    first_cutoff = int(np.searchsorted(spectra.edges, _LOWEST_CUTOFF_HERTZ))
    _fill_stop_band(floor, max(first_cutoff, 1))
    return floor


@njit(nogil=True, cache=True)
def _tiles(power: Floats, lead: int) -> Floats:
    """(tiles, channels, frames). A tile that an end of the clip cuts short slides inwards."""
    n_frames, n_channels = power.shape
    size = min(TILE_FRAMES, n_frames)
    tiles = np.empty(((lead + n_frames - 1) // TILE_FRAMES + 1, n_channels, size), np.float32)
    for tile in range(len(tiles)):
        start = min(max(tile * TILE_FRAMES - lead, 0), n_frames - size)
        for frame in range(size):
            for channel in range(n_channels):
                tiles[tile, channel, frame] = power[start + frame, channel]
    return tiles


def _open_gated_tones(levels: Floats, gated: Booleans) -> None:
    """A call between digital silences would be its own floor; the channels around it are not."""
    if gated.any():
        step = _OCTAVE_CHANNELS
        padded = np.pad(levels[gated], ((0, 0), (step, step)), mode="edge")
        around = np.maximum(padded[:, : -2 * step], padded[:, 2 * step :])
        levels[gated] = np.minimum(levels[gated], _GATED_TONE * around)


@njit(nogil=True, cache=True)
def _steady_part(levels: Floats, span: int) -> Floats:
    """The highest level that is held for `span` tiles, in a stretch that touches each tile.

    Unlike an average, this follows a step in the noise at once, so the start of rain is no call.
    """
    n_tiles, n_channels = levels.shape
    floor = np.zeros_like(levels)
    for start in range(max(n_tiles - span, 0) + 1):
        for channel in range(n_channels):
            held = levels[start, channel]
            for tile in range(start + 1, min(start + span, n_tiles)):
                held = min(held, levels[tile, channel])
            if held < np.inf:
                for tile in range(max(start - 1, 0), min(start + span + 1, n_tiles)):
                    floor[tile, channel] = max(floor[tile, channel], held)
    return floor


@njit(nogil=True, cache=True)
def _fill_stop_band(floor: Floats, first_channel: int) -> None:
    """Carry the floor on past a codec's low-pass, where the noise flickers between on and off."""
    for tile in range(len(floor)):
        for channel in range(first_channel, floor.shape[1]):
            below = floor[tile, max(channel - _OCTAVE_CHANNELS, 0) : channel].min()
            above = floor[tile, channel + 1 :]
            if len(above) and above.max() < _STOP_BAND_DEPTH * below:
                # Assigning to a slice would take numba over a second more to compile.
                for stopped in range(channel, floor.shape[1]):
                    floor[tile, stopped] = max(floor[tile, stopped], below)
                break
            floor[tile, channel] = max(floor[tile, channel], _STEEPEST_FALL * below)
