"""The default detector: energy above each frequency channel's own noise floor."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from numba import njit

from archesong.arrays import Booleans, Floats
from archesong.sound.clip import Band, Call, Clip
from archesong.sound.segmentation.boxes import LONGEST_FRAMES, boxes_in_time, split_by_band
from archesong.sound.segmentation.floor import STEADY_TILES, TILE_FRAMES, noise_floor
from archesong.sound.segmentation.spectra import Spectra, channel_spectra, hop_seconds

# A level above the floor: so many dB, plus so many times the spread of noise in that channel.
_CLEAR = (2.0, 3.75)
_HEARD = (1.0, 2.5)
# An echo lies this far below the peak before it, which is forgotten at so many dB a frame.
_ECHO = 10 ** (-10 / 10)
_ECHO_FADE = 10 ** (-0.3 / 10)
_LEAKAGE = 10 ** (-35 / 10)


def find_calls(clip: Clip, band: Band | None = None, *, separate: bool = False) -> list[Call]:
    """The calls between `clip.start` and `clip.end`, in order, each with its frequency bounds.

    Silence and steady noise have none. The clip's margin helps to judge the noise; a call that
    runs into it is cut short.

    Parameters
    ----------
    band : where to listen, in Hz. By default the clip's own band, or else from 100 Hz up.
    separate : whether sounds at the same time in different bands are different calls. If not,
        calls never overlap.
    """
    return Hearing.of(clip, band or clip.band).calls(separate=separate)


@dataclass(frozen=True)
class Hearing:
    """What stands above the noise in a clip.

    Attributes
    ----------
    floor : (tiles, channels), the power of the steady background
    heard, clear : (frames, channels), the cells that a call extends over, and the power of those
        that are beyond doubt
    """

    clip: Clip
    spectra: Spectra
    floor: Floats
    heard: Booleans
    clear: Floats

    @classmethod
    def of(cls, clip: Clip, band: Band | None) -> "Hearing":
        spectra = channel_spectra(clip, band)
        if not spectra.power.size:
            return cls(clip, spectra, spectra.power, spectra.power > 0, spectra.power)
        floor = noise_floor(spectra)
        heard, clear = (
            floor * 10 ** ((decibels + spreads * spectra.spread) / 10)
            for decibels, spreads in (_HEARD, _CLEAR)
        )
        cells = _compare(spectra.power, spectra.first % TILE_FRAMES, TILE_FRAMES, heard, clear)
        return cls(clip, spectra, floor, *cells)

    def calls(self, *, separate: bool = False) -> list[Call]:
        """As `find_calls`."""
        first, hop, edges = self.spectra.first, self.spectra.hop, self.spectra.edges
        boxes = boxes_in_time(self.heard, self.clear, first)
        if separate:
            parts = (split_by_band(box, self.heard, self.clear, edges) for box in boxes)
            boxes = list(chain.from_iterable(parts))
        calls = (
            Call(
                max((first + box.start) * hop, self.clip.start),
                min((first + box.stop) * hop, self.clip.end),
                (float(edges[box.low]), float(edges[box.high])),
            )
            for box in boxes
        )
        return [call for call in calls if call.start < call.end]


def context_seconds(band: Band | None = None) -> float:
    """How far from a call's start, either way, the audio can bear on that call.

    To search a long recording in blocks, give each block this much audio on both sides, search
    all of it, and keep the calls that start in the block. They are those of the whole recording.
    """
    return (LONGEST_FRAMES + (STEADY_TILES + 3) * TILE_FRAMES) * hop_seconds(band)


@njit(nogil=True, cache=True)
def _compare(
    power: Floats,
    lead: int,
    tile_frames: int,
    heard_level: Floats,
    clear_level: Floats,
) -> tuple[Booleans, Floats]:
    """The cells that are heard, and the power of those that are clear.

    A loud call lifts other cells too, later through its echo and in other channels through the
    window's leakage. Those do not count.
    """
    heard, clear = np.zeros(power.shape, np.bool_), np.zeros_like(power)
    echo, fade, leakage = np.float32(_ECHO), np.float32(_ECHO_FADE), np.float32(_LEAKAGE)
    ringing = np.zeros(power.shape[1], np.float32)
    for frame in range(len(power)):
        tile = (lead + frame) // tile_frames
        loudest = np.float32(0)
        for channel in range(power.shape[1]):
            cell = power[frame, channel]
            ringing[channel] = max(ringing[channel] * fade, cell)
            if cell > heard_level[tile, channel]:
                loudest = max(loudest, cell)
        if loudest:
            for channel in range(power.shape[1]):
                cell = power[frame, channel]
                if cell > max(
                    heard_level[tile, channel], echo * ringing[channel], leakage * loudest
                ):
                    heard[frame, channel] = True
                    if cell > clear_level[tile, channel]:
                        clear[frame, channel] = cell
    return heard, clear
