"""Finding sounds like a few marked calls, before there is any model.

A mark is a row of small patches of its spectrogram. A moment of a recording scores by how well each
patch finds a match near its own place in the row, so a call may be faster or slower than the mark.
No detector comes first, so a chorus is found too. Every patch is compared exactly:
`benchmarks/similar.py` measures what conv-codes would lose as an index.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d

from archesong.arrays import Floats, Integers
from archesong.datasets import Example, map_clips
from archesong.errors import ArchesongError, BadFileError
from archesong.progress import Progress, silent, stage
from archesong.sound.band import PASSBAND, analysis_rate, occupied_band
from archesong.sound.clip import Band, Clip
from archesong.sound.decoding import resample
from archesong.sound.segmentation.spectra import LOWEST_HERTZ, hop_seconds
from archesong.sound.spectra import at_unit_peak, power_spectra
from archesong.survey.stretches import overlaps_any, spread_stretches

_CHANNELS = 32
_PATCH_FRAMES, _STRIDE_FRAMES = 20, 4
_PATCHES_A_MARK = 16
_MOST_MARKS = 12
_LONGEST_MARK_SECONDS = 4.0
_CONTEXT_SECONDS = 3.0
# How far a patch may stray, as a share of the mark. The rigid part puts the peak on the call.
_SLACK, _RIGID_SHARE = 0.3, 0.3
_FLOOR_QUANTILE, _FLOOR_REMOVED = 0.3, 0.5
# One busy minute must not fill the list.
_BEST_OF_A_STRETCH = 6


class Suggestion(NamedTuple):
    """A sound with the label of the marks, and its likeness to them, which is at most 1."""

    example: Example
    likeness: float


class _Template(NamedTuple):
    patches: Floats
    weights: Floats
    offsets: Integers
    """Each patch's place from the middle of the mark, in strides."""
    seconds: float
    band: Band


class CallSearch:
    """The marks of one class, ready to be looked for."""

    def __init__(self, marks: Sequence[Example]) -> None:
        chosen = marks[:: -(-len(marks) // _MOST_MARKS) or 1]
        read = map_clips(lambda clip: clip, map(_shortened, chosen), _CONTEXT_SECONDS)
        clips = [clip for clip in read if isinstance(clip, Clip)]
        if not clips:
            errors = (error for error in read if isinstance(error, BadFileError))
            raise next(errors, ArchesongError("Mark a call first, to search from."))
        self.label = marks[0].label
        bands = [c.band or occupied_band(c) or (LOWEST_HERTZ, PASSBAND * c.rate) for c in clips]
        low, high = np.median(bands, axis=0).tolist()
        # An octave on each side shows whether a sound ends where the call does.
        top = min(2 * high, PASSBAND * max(clip.rate for clip in clips))
        edges = np.geomspace(min(max(low / 2, LOWEST_HERTZ / 2), top / 4), top, _CHANNELS + 2)
        self._rate = analysis_rate(top)
        self._hop = round(hop_seconds((low, high)) * self._rate)
        self._n_fft = 1 << (2 * self._hop - 1).bit_length()
        hertz = np.fft.rfftfreq(self._n_fft, 1 / self._rate)
        widths = np.maximum(np.diff(edges)[1:], hertz[1])
        distances = abs(hertz - edges[1:-1, None]) / widths[:, None]
        self._filters = np.maximum(1 - distances, 0).astype(np.float32)
        self._step = _STRIDE_FRAMES * self._hop / self._rate
        self.templates = list(map(self._template, clips, bands))

    def patches(self, clip: Clip) -> tuple[Floats, Floats]:
        """The unit-length patch around each stride of a clip, and how strong it was."""
        samples = at_unit_peak(resample(clip.samples, clip.rate, self._rate))
        levels = (
            power_spectra(samples, 2 * self._hop, self._hop, self._n_fft, self._filters) ** 0.25
        )
        # Taking all of the steady level away would take a chorus with it.
        floor = _FLOOR_REMOVED * np.quantile(levels, _FLOOR_QUANTILE, axis=0)
        padded = np.pad(np.maximum(levels - floor, 0), ((_PATCH_FRAMES // 2,) * 2, (0, 0)), "edge")
        windows = sliding_window_view(padded, _PATCH_FRAMES, axis=0)[::_STRIDE_FRAMES]
        patches = windows.reshape(len(windows), -1)
        patches = patches - patches.mean(axis=1, keepdims=True)
        strengths = np.linalg.norm(patches, axis=1) + np.float32(1e-9)
        return patches / strengths[:, None], strengths

    def compare(self, clip: Clip) -> list[Floats]:
        """For each template, the cosine of each of its patches (rows) with each of the clip's."""
        patches, _ = self.patches(clip)
        return [template.patches @ patches.T for template in self.templates]

    def best_moments(self, clip: Clip) -> list[tuple[float, float, float, Band]]:
        """The likeness, start, end and band of the best separate matches in a clip."""
        by_mark = np.array(list(map(_likeness, self.templates, self.compare(clip))))
        # Between the nearest mark and all of them, so that one odd mark does not lead astray.
        likeness = (by_mark.max(axis=0) + by_mark.mean(axis=0)) / 2
        times = clip.offset + self._step * np.arange(len(likeness))
        last = clip.offset + len(clip.samples) / clip.rate
        moments = []
        for _ in range(_BEST_OF_A_STRETCH):
            if likeness[best := likeness.argmax()] <= 0:
                break
            template, middle = self.templates[by_mark[:, best].argmax()], float(times[best])
            half = template.seconds / 2
            bounds = max(middle - half, clip.offset), min(middle + half, last)
            moments.append((float(likeness[best]), *bounds, template.band))
            likeness[abs(times - middle) < 2 * half + 2 * self._step] = 0
        return moments

    def _template(self, clip: Clip, band: Band) -> _Template:
        patches, strengths = self.patches(clip)
        first, last = ((time - clip.offset) / self._step for time in (clip.start, clip.end))
        places = np.linspace(first, last, _PATCHES_A_MARK).round().astype(int)
        rows = np.unique(np.minimum(places, len(patches) - 1))
        weights = strengths[rows] / strengths[rows].sum()
        offsets = rows - round((first + last) / 2)
        return _Template(patches[rows], weights, offsets, clip.end - clip.start, band)


def find_similar(
    marks: Sequence[Example],
    recordings: Iterable[Example],
    *,
    known: Iterable[Example] = (),
    hours: float = 2.0,
    n_best: int = 240,
    progress: Progress = silent,
) -> list[Suggestion]:
    """The sounds in `recordings` that are most like `marks`, the best first.

    Parameters
    ----------
    marks : calls of one class, each with a start and an end
    known : sounds not to suggest, beside the marks themselves
    hours : of more audio than this, a sample is searched
    """
    progress(0, "Reading the marks")
    search = CallSearch(marks)
    stretches = spread_stretches(recordings, hours)
    margin = max(template.seconds for template in search.templates)
    found = map_clips(search.best_moments, stretches, margin, stage(progress, 0, 1, "Searching"))
    is_known = overlaps_any([*marks, *known])
    suggestions = [
        Suggestion(replace(stretch, label=search.label, start=start, end=end, band=band), likeness)
        for stretch, moments in zip(stretches, found, strict=True)
        if not isinstance(moments, BadFileError)
        for likeness, start, end, band in moments
    ]
    best: list[Suggestion] = []
    for suggestion in sorted(suggestions, key=lambda suggestion: -suggestion.likeness):
        if len(best) == n_best:
            break
        # A call near the end of a stretch is found from both sides.
        sound = suggestion.example
        if not is_known(sound) and not overlaps_any(each.example for each in best)(sound):
            best.append(suggestion)
    return best


def _likeness(template: _Template, cosines: Floats) -> Floats:
    slack = round(_SLACK * np.ptp(template.offsets))
    nearby = maximum_filter1d(cosines, 2 * slack + 1, axis=1)
    matches = _RIGID_SHARE * cosines + (1 - _RIGID_SHARE) * nearby
    # A patch that falls off an end matches nothing.
    length, reach = cosines.shape[1], abs(template.offsets).max()
    places = reach + np.arange(length) + template.offsets[:, None]
    return template.weights @ np.take_along_axis(np.pad(matches, ((0,), (reach,))), places, axis=1)


def _shortened(mark: Example) -> Example:
    start, end = mark.span()
    return replace(mark, start=start, end=min(end, start + _LONGEST_MARK_SECONDS))
