"""From notes to the stretches that a classifier hears: phrases, their voices, and choruses.

Every decision rests on nearby audio and on the recording's own grid, so a recording gives the same
phrases in whatever blocks it is read.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import fft

from archesong.arrays import Floats
from archesong.sound.clip import Band, Clip
from archesong.sound.segmentation.boxes import LONGEST_FRAMES, boxes_in_time, extent, runs
from archesong.sound.segmentation.energy import Hearing, context_seconds
from archesong.sound.segmentation.floor import TILE_FRAMES
from archesong.sound.segmentation.spectra import hop_seconds

# Two voices: a valley between their bands, neither much fainter, and neither only with the other.
_VALLEY = 10 ** (-12 / 10)
_FAINTEST_VOICE = 10 ** (-20 / 10)
_MOST_IN_STEP = 0.7  # the correlation of their amplitudes
# Two turns: unlike spectra, and a fair share of the amplitude in each.
_MOST_ALIKE = 0.5
_SMALLEST_TURN = 0.1

CHORUS_TILES = 16
"""Steady sound is judged in stretches of this many tiles."""
_SHORTEST_CHORUS_TILES = 4
_MOST_IN_PHRASES = 0.2  # where more of its frames stand above the floor, phrases speak for it
_HUMP = 10 ** (8 / 10)
_HUMP_CHANNELS = 6  # how far away, on both sides, the floor must be that much lower


@dataclass(frozen=True)
class Phrase:
    """Seconds and Hz of a stretch of sound.

    `strength` is its height above the noise in dB, summed over its time in seconds.
    """

    start: float
    end: float
    band: Band
    strength: float


def phrase_context(band: Band | None, length: float) -> float:
    """As `context_seconds`, for the start of a phrase or of a chorus."""
    return context_seconds(band) + LONGEST_FRAMES * hop_seconds(band) + 3 * length


def find_phrases(hearing: Hearing, pause: float, length: float) -> list[Phrase]:
    """Notes less than `pause` seconds apart, joined; a longer run is cut into about `length`."""
    first, hop = hearing.spectra.first, hearing.spectra.hop
    boxes = boxes_in_time(hearing.heard, hearing.clear, first)
    notes = np.array([box[:2] for box in boxes], int).reshape(-1, 2) + first
    gaps = notes[1:, 0] - notes[:-1, 1]
    bouts = np.split(notes, np.flatnonzero(gaps > pause / hop) + 1) if boxes else []
    spans = (span for bout in bouts for span in _cut(bout, max(round(length / hop), 4)))
    return [phrase for span in spans if (phrase := _measured(hearing, *span))]


def _cut(notes: np.ndarray, length: int) -> Iterator[tuple[int, int]]:
    """A run of notes, cut at the widest pause near each multiple of `length` frames."""
    cuts = []
    if notes[-1, 1] - notes[0, 0] > 1.5 * length:
        starts, gaps = notes[1:, 0], notes[1:, 0] - notes[:-1, 1]
        inside = (starts - notes[0, 0] > length / 2) & (notes[-1, 1] - starts > length / 2)
        lines = (starts + length // 2) // length
        # Within a quarter of a line if there is a pause there, so that the pieces are alike.
        ranks = np.where(4 * abs(starts - lines * length) <= length, gaps + 1, 1 / (1 + length))
        for _, near in groupby(np.flatnonzero(inside).tolist(), lines.__getitem__):
            cuts.append(1 + max(near, key=ranks.__getitem__))
    for begin, end in pairwise([0, *cuts, len(notes)]):
        yield int(notes[begin, 0]), int(notes[end - 1, 1])


def two_voices(hearing: Hearing, phrase: Phrase) -> list[tuple[Phrase, Band]]:
    """The lower and the upper voice of a phrase, each with its side of the spectrum; or nothing."""
    start, stop = _frames(hearing, phrase)
    first, edges = hearing.spectra.first, hearing.spectra.edges
    cut = _valley(hearing.clear[start - first : stop - first])
    if not cut:
        return []
    sides = (0, cut), (cut, len(edges) - 1)
    return [
        (voice, (float(edges[low]), float(edges[high])))
        for low, high in sides
        if (voice := _measured(hearing, start, stop, low, high, trim=True))
    ]


def two_turns(hearing: Hearing, phrase: Phrase) -> list[Phrase]:
    """A phrase cut at the pause across which its spectrum changes most, if much; or nothing."""
    start, stop = _frames(hearing, phrase)
    first = hearing.spectra.first
    cut = _turn(hearing.clear[start - first : stop - first])
    return cut_at(hearing, phrase, (start + cut) * hearing.spectra.hop) if cut else []


def cut_at(hearing: Hearing, phrase: Phrase, time: float) -> list[Phrase]:
    """What is heard of a phrase before `time`, and after it."""
    start, stop = _frames(hearing, phrase)
    cut = min(max(round(time / hearing.spectra.hop), start), stop)
    sides = (start, cut), (cut, stop)
    return [part for side in sides if (part := _measured(hearing, *side, trim=True))]


def only_within(hearing: Hearing, clip: Clip, band: Band) -> Clip:
    """`clip` with plain background in place of all that was heard outside `band`."""
    size = fft.next_fast_len(len(clip.samples), real=True)
    spectrum = fft.rfft(clip.samples, size)
    edges = hearing.spectra.edges
    tile = round(clip.start / hearing.spectra.hop) // TILE_FRAMES - _first_tile(hearing)
    floor = hearing.floor[np.clip(tile, 0, len(hearing.floor) - 1)]
    bins = np.minimum(np.ceil(edges * size / clip.rate).astype(int), len(spectrum))
    levels = np.repeat(np.sqrt(floor * (size / hearing.spectra.window_power / 2)), np.diff(bins))
    noise = _white_spectrum(1 << len(levels).bit_length())[: len(levels)] * levels
    low, high = bins[np.searchsorted(edges, band)]
    spectrum[bins[0] : low] = noise[: low - bins[0]]
    spectrum[high : bins[-1]] = noise[high - bins[0] :]
    return replace(clip, samples=fft.irfft(spectrum, size)[: len(clip.samples)])


@lru_cache(maxsize=4)
def _white_spectrum(size: int) -> NDArray[np.complex64]:
    """A longer one starts with the shorter."""
    return np.random.default_rng(0).standard_normal(2 * size, np.float32).view(np.complex64)


def find_choruses(hearing: Hearing) -> list[Phrase]:
    """Sound that is too steady to rise above the floor, but makes a hump in it."""
    if not hearing.floor.size:
        return []
    heights = _hump_heights(hearing.floor)
    first, edges, clip = _first_tile(hearing), hearing.spectra.edges, hearing.clip
    hop = hearing.spectra.hop
    seconds = TILE_FRAMES * hop
    choruses = []
    for line in range(-(first % CHORUS_TILES), len(heights), CHORUS_TILES):
        stretch = heights[max(line, 0) : line + CHORUS_TILES]
        for begin, end in runs(stretch.max(axis=1) > 0, 0, _SHORTEST_CHORUS_TILES):
            low, high, _ = extent(stretch[begin:end])
            start, stop = (seconds * (first + max(line, 0) + tile) for tile in (begin, end))
            rows = (max(round(time / hop) - hearing.spectra.first, 0) for time in (start, stop))
            above = hearing.clear[slice(*rows), low:high].max(axis=1) > 0
            if above.mean() > _MOST_IN_PHRASES:
                continue
            strength = float(10 * np.log10(stretch[begin:end].max(axis=1)).sum() * seconds)
            band = float(edges[low]), float(edges[high])
            choruses.append(Phrase(max(start, clip.start), min(stop, clip.end), band, strength))
    return choruses


def calmest_part(hearing: Hearing, chorus: Phrase, length: float) -> Phrase:
    """The `length` seconds of a chorus in which least else is heard."""
    start, stop = _frames(hearing, chorus)
    first, hop = hearing.spectra.first, hearing.spectra.hop
    start, size = max(start, first), round(length / hop)
    busy = np.count_nonzero(hearing.clear[start - first : stop - first], axis=1)
    if len(busy) <= size:
        return chorus
    # Twice as wide, because a front end hears the audio beside the part too.
    running, places = np.append(0, busy.cumsum()), np.arange(len(busy) - size + 1)
    around = np.clip(places + np.array([[-size // 2], [0], [size], [3 * size // 2]]), 0, len(busy))
    counts = running[around[2:]].sum(axis=0) - running[around[:2]].sum(axis=0)
    calmest = np.flatnonzero(counts == counts.min())
    start += int(calmest[len(calmest) // 2])
    return replace(chorus, start=start * hop, end=(start + size) * hop)


def is_interrupted(hearing: Hearing, chorus: Phrase, margin: float) -> bool:
    """Whether anything is heard in another band, during a chorus or within `margin` of it."""
    first, hop = hearing.spectra.first, hearing.spectra.hop
    start, stop = (
        round(time / hop) - first for time in (chorus.start - margin, chorus.end + margin)
    )
    low, high = np.searchsorted(hearing.spectra.edges, chorus.band)
    clear = hearing.clear[max(start, 0) : stop]
    return bool(clear[:, :low].any() or clear[:, high:].any())


def _first_tile(hearing: Hearing) -> int:
    return hearing.spectra.first // TILE_FRAMES


def _frames(hearing: Hearing, phrase: Phrase) -> tuple[int, int]:
    return round(phrase.start / hearing.spectra.hop), round(phrase.end / hearing.spectra.hop)


def _measured(
    hearing: Hearing,
    start: int,
    stop: int,
    low: int = 0,
    high: int | None = None,
    trim: bool = False,
) -> Phrase | None:
    """The phrase in some frames, counted from the recording's start, and channels."""
    first, hop, edges = hearing.spectra.first, hearing.spectra.hop, hearing.spectra.edges
    clear = np.ascontiguousarray(hearing.clear[start - first : stop - first, low:high])
    tiles = slice(start // TILE_FRAMES - _first_tile(hearing), None)
    floor = np.ascontiguousarray(hearing.floor[tiles, low:high][: len(clear) // TILE_FRAMES + 2])
    heights = _heights(clear, floor, start % TILE_FRAMES, TILE_FRAMES)
    if not heights.any():
        return None
    if trim:
        sounding = np.flatnonzero(heights)
        start, stop = start + int(sounding[0]), start + int(sounding[-1]) + 1
    bottom, top, _ = extent(clear)
    band = float(edges[low + bottom]), float(edges[low + top])
    return Phrase(start * hop, stop * hop, band, float(heights.sum() * hop))


@njit(nogil=True, cache=True)
def _heights(clear: Floats, floor: Floats, lead: int, tile_frames: int) -> Floats:
    """How many dB each frame's clearest cell stands above the floor, up to 60."""
    heights = np.zeros(len(clear))
    for frame in range(len(clear)):
        below, highest = floor[(lead + frame) // tile_frames], 1.0
        for channel in range(clear.shape[1]):
            cell = clear[frame, channel]
            if cell > 0:
                highest = max(highest, cell / max(below[channel], 1e-6 * cell))
        heights[frame] = 10 * np.log10(highest)
    return heights


@njit(nogil=True, cache=True)
def _valley(clear: Floats) -> int:
    """The first channel of the upper of two voices, or 0 if there is one voice."""
    totals = clear.sum(axis=0)
    best, best_peak = 0, _FAINTEST_VOICE * totals.max()
    for cut in range(1, len(totals) - 1):
        peak = min(totals[:cut].max(), totals[cut + 1 :].max())
        deeper = peak == best_peak and best and totals[cut] < totals[best]
        if (peak > best_peak or deeper) and totals[cut] < _VALLEY * peak:
            lower, upper = clear[:, :cut].sum(axis=1), clear[:, cut:].sum(axis=1)
            together = np.sqrt(lower.astype(np.float64) * upper).sum()
            if together < _MOST_IN_STEP * np.sqrt(np.float64(lower.sum()) * upper.sum()):
                best, best_peak = cut, peak
    return best


@njit(nogil=True, cache=True)
def _turn(clear: Floats) -> int:
    """The silent frame that best parts two spectra, or 0 if there is none."""
    amplitudes = np.sqrt(clear)
    before, total = np.zeros(clear.shape[1]), amplitudes.sum(axis=0).astype(np.float64)
    best, best_change = 0, 0.0
    for frame in range(1, len(clear)):
        if amplitudes[frame - 1].any():
            before += amplitudes[frame - 1]
            share = before.sum() / total.sum()
            if _SMALLEST_TURN < share < 1 - _SMALLEST_TURN and not amplitudes[frame].any():
                after = total - before
                alike = (before * after).sum() / np.sqrt((before**2).sum() * (after**2).sum())
                if alike < _MOST_ALIKE and 1 - alike > best_change:
                    best, best_change = frame, 1 - alike
    return best


@njit(nogil=True, cache=True)
def _hump_heights(floor: Floats) -> Floats:
    """(tiles, channels): the floor over the valleys on both its sides; 0 outside humps."""
    heights = np.zeros_like(floor)
    for tile in range(len(floor)):
        for channel in range(1, floor.shape[1] - 1):
            below = floor[tile, max(channel - _HUMP_CHANNELS, 0) : channel].min()
            above = floor[tile, channel + 1 : channel + 1 + _HUMP_CHANNELS].min()
            if floor[tile, channel] > _HUMP * max(below, above) > 0:
                heights[tile, channel] = floor[tile, channel] / max(below, above)
    return heights
