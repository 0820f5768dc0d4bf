"""The default detector: energy above each frequency channel's own noise floor."""

import numpy as np

from archesong.sound.clip import Band, Call, Clip
from archesong.sound.segmentation.floor import STEADY_TILES, TILE_FRAMES, noise_floor
from archesong.sound.segmentation.spectra import channel_spectra, hop_seconds


def context_seconds(band: Band | None = None) -> float:
    """How far before a call's start, and after it, the audio can bear on that call."""
    return (STEADY_TILES + 10) * TILE_FRAMES * hop_seconds(band)


def find_calls(clip: Clip, band: Band | None = None) -> list[Call]:
    """The calls between `clip.start` and `clip.end`, in order of time."""
    spectra = channel_spectra(clip, band or clip.band)
    power = spectra.power
    if not power.size:
        return []
    power[1:-1] = (power[:-2] + power[1:-1] + power[2:]) / 3
    tiles = (np.arange(len(power)) + spectra.first % TILE_FRAMES) // TILE_FRAMES
    ratio = power / (noise_floor(power, spectra.first)[tiles] + 1e-30)
    ratio /= 3 + 12 / np.sqrt(spectra.bins) + 12 / spectra.bins
    changes = np.flatnonzero(np.diff(ratio.max(axis=1) > 0.6, prepend=False, append=False))
    calls = []
    for first, last in changes.reshape(-1, 2).tolist():
        heard = np.flatnonzero(ratio[first:last].max(axis=0) > 1)
        start = max((spectra.first + first) * spectra.hop, clip.start)
        end = min((spectra.first + last) * spectra.hop, clip.end)
        if len(heard) and start < end:
            low, high = spectra.edges[[heard[0], heard[-1] + 1]].tolist()
            calls.append(Call(start, end, (low, high)))
    return calls
