"""The few spots of a spectrogram that stand out most from both its bands and its moments.

Rain and knocks lift all bands at once, and hum lifts one band throughout. What is left is
usually an animal, however faint, so this view tells whether anything calls at all.
"""

import numpy as np
import scipy.fft

from archesong.arrays import Floats, Integers, unit_rows
from archesong.sound.front_ends.foreground import lower_envelope, smoothing_matrix

FRAMES_A_ROW = 2
ROWS, _BANDS = 16, 24  # of a patch
_WIDEST_CALL = 21  # bands
_TAPER = np.sqrt(np.outer(np.hanning(ROWS + 2)[1:-1], np.hanning(_BANDS + 2)[1:-1]), dtype="f4")
_HEIGHTS = np.arange(0.5, 3, 0.15)  # logarithms of deviations


def contrast(ratio: Floats) -> Floats:
    """From each cell's power over its band's floor: the smoothed level, at half the frame rate."""
    padded = ratio[np.clip(np.arange(-4, len(ratio) + 4 + len(ratio) % 2), 0, len(ratio) - 1)]
    rows = padded[::2] + padded[1::2]
    for _ in range(4):
        rows = rows[:-1] + rows[1:]
    levels = np.log(rows @ (smoothing_matrix(ratio.shape[1], 1.0) / 32) + np.float32(0.3))
    sample = levels[:: 1 + len(levels) // 64]
    return levels - np.sort(sample, axis=0)[len(sample) // 2]


def peak_vectors(
    levels: Floats, spread: Floats, within: slice, n_peaks: int
) -> tuple[Floats, Integers, Floats]:
    """The shape, place and height of the highest peaks in the rows `within` of a `contrast`.

    Returns the vectors, their rows, and their heights in units of `spread`, which is each band's
    standard deviation in steady noise.
    """
    first = max(within.start - ROWS // 2, 0)
    near = levels[first : within.stop + ROWS // 2]
    near = near - np.maximum(lower_envelope(near, _WIDEST_CALL), 0)
    rows, bands, heights = _highest(
        (near / spread)[within.start - first : within.stop - first], n_peaks
    )
    rows += within.start

    padded = np.zeros((len(near) + ROWS, len(spread) + _BANDS), np.float32)
    padded[ROWS // 2 : -ROWS // 2, _BANDS // 2 : -_BANDS // 2] = np.maximum(near - spread, 0)
    patches = [
        padded[row : row + ROWS, band : band + _BANDS]
        for row, band in zip(rows - first, bands, strict=True)
    ]
    shapes = np.abs(scipy.fft.rfft2(patches * _TAPER))[:, np.r_[0:7, -6:0], :7] ** 0.7
    places = _bumps(bands, np.arange(0, len(spread), 4), 8)
    sizes = _bumps(np.clip(np.log(heights), _HEIGHTS[0], _HEIGHTS[-1]), _HEIGHTS, 0.25)
    vectors = np.hstack([unit_rows(shapes.reshape(len(rows), -1)), 0.35 * places, 0.3 * sizes])
    return vectors.astype(np.float32), rows, heights


def _highest(heights: Floats, n_peaks: int) -> tuple[Integers, Integers, Floats]:
    """The highest cells that do not lie in each other's patches. `heights` is overwritten."""
    peaks = []
    for _ in range(n_peaks):
        row, band = divmod(int(heights.argmax()), heights.shape[1])
        peaks.append((row, band, max(heights[row, band], 0.1)))
        heights[max(row - 6, 0) : row + 7, max(band - 8, 0) : band + 9] = 0
    rows, bands, tops = map(np.array, zip(*peaks, strict=True))
    return rows, bands, tops


def _bumps(values: Floats | Integers, grid: Floats | Integers, width: float) -> Floats:
    """Numbers as unit vectors that are alike where the numbers are close."""
    return unit_rows(np.exp(-0.5 * ((values[:, None] - grid) / width) ** 2))
