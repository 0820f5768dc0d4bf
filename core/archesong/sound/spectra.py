"""Short-time spectra, for the front ends."""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from archesong.arrays import Floats, Integers
from archesong.threads import slices

_FRAMES_AT_ONCE = 512  # keeps the windowed frames in the processor's cache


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
    padded = np.pad(samples, (frame // 2, frame - frame // 2), mode="reflect")
    frames = sliding_window_view(padded, frame)[::hop]
    window = np.hanning(frame + 1)[:-1].astype(np.float32)
    width = n_fft // 2 + 1 if filters is None else len(filters)
    power = np.empty((len(frames if only is None else only), width), np.float32)
    for rows in slices(len(power), _FRAMES_AT_ONCE):
        windowed = frames[rows if only is None else only[rows]] * window
        bins = np.abs(scipy.fft.rfft(windowed, n_fft))
        bins *= bins
        power[rows] = bins if filters is None else bins @ filters.T
    return power


def at_unit_peak(samples: Floats) -> Floats:
    """The samples without their gain, so that squaring them cannot overflow or underflow."""
    peak = max(samples.max(), -samples.min())
    return samples / peak if peak > 0 else samples
