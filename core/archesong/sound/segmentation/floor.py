"""The steady noise under each frequency channel."""

import numpy as np
from numba import njit

from archesong.arrays import Floats

TILE_FRAMES = 64
"""The floor has one value for each tile of this many frames, counted from the recording's start."""

STEADY_TILES = 7
"""A sound that holds its level for this many tiles is background."""

_QUANTILE = 0.4
_FEWEST_FRAMES = TILE_FRAMES // 3


def noise_floor(power: Floats, first: int) -> Floats:
    """(tiles, channels) from the `power` of the frames from number `first` on."""
    levels = _tile_levels(power, first % TILE_FRAMES, _QUANTILE)
    return _steady_part(levels, STEADY_TILES)


@njit(nogil=True, cache=True)
def _tile_levels(power: Floats, lead: int, quantile: float) -> Floats:
    n_frames, n_channels = power.shape
    levels = np.full((-(-(lead + n_frames) // TILE_FRAMES), n_channels), np.inf, np.float32)
    for tile in range(len(levels)):
        start = min(max(tile * TILE_FRAMES - lead, 0), max(n_frames - TILE_FRAMES, 0))
        frames = power[start : start + TILE_FRAMES]
        frames = frames[frames[:, 0] > 0]
        if len(frames):
            rank = int(quantile * len(frames))
            for channel in range(n_channels):
                levels[tile, channel] = np.partition(frames[:, channel], rank)[rank]
    return levels


@njit(nogil=True, cache=True)
def _steady_part(levels: Floats, span: int) -> Floats:
    n_tiles, n_channels = levels.shape
    floor = np.zeros_like(levels)
    for start in range(max(n_tiles - span, 0) + 1):
        for channel in range(n_channels):
            lowest = levels[start : start + span, channel].min()
            if lowest < np.inf:
                for tile in range(max(start - 1, 0), min(start + span + 1, n_tiles)):
                    floor[tile, channel] = max(floor[tile, channel], lowest)
    return floor
