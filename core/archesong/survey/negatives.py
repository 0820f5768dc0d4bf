"""Varied sounds that are not marked, as examples of what a call is not."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from archesong.arrays import Floats
from archesong.datasets import Example, map_clips
from archesong.errors import BadFileError
from archesong.progress import Progress, silent, stage
from archesong.sound.clip import Call, Clip
from archesong.sound.segmentation.energy import Hearing
from archesong.sound.segmentation.phrases import find_phrases
from archesong.survey.stretches import overlaps_any, spread_stretches

_HOURS_HEARD = 0.5
_USUAL_SECONDS, _SHORTEST_SECONDS, _LONGEST_SECONDS = 1.0, 0.3, 4.0
# A box is seldom drawn around all of a call's echo.
_GUARD_SECONDS = 0.25
_PAUSE_SECONDS = 0.4
_QUIET_PIECES_A_STRETCH = 4
_LOUD_SHARE = 2 / 3
_PROFILE_HERTZ = np.geomspace(100, 200_000, 45)


def varied_background(
    recordings: Iterable[Example],
    marks: Sequence[Example],
    *,
    label: str = "background",
    n_sounds: int = 24,
    progress: Progress = silent,
) -> list[Example]:
    """Sounds of `recordings`, or of parts of them, away from `marks` and unlike each other.

    Two thirds stand out from the noise, because those are what a scan will ask a model about. They
    last about as long as the marks, so that length does not give a class away. A call that nobody
    marked may be among them: have them checked, unless the recordings were marked in full.
    """
    lengths = [end - start for start, end in (mark.span() for mark in marks if mark.marked)]
    usual = np.median(lengths) if lengths else _USUAL_SECONDS
    seconds = float(np.clip(usual, _SHORTEST_SECONDS, _LONGEST_SECONDS))
    stretches = spread_stretches(recordings, _HOURS_HEARD)
    listening = stage(progress, 0, 1, "Listening for other sounds")
    found = map_clips(lambda clip: _pieces(clip, seconds), stretches, 0.0, listening)
    is_marked = overlaps_any(marks, _GUARD_SECONDS)
    loud: list[tuple[Example, Floats]] = []
    quiet: list[tuple[Example, Floats]] = []
    for stretch, pieces in zip(stretches, found, strict=True):
        for call, profile in () if isinstance(pieces, BadFileError) else pieces:
            sound = replace(stretch, label=label, start=call.start, end=call.end, band=call.band)
            if not is_marked(sound):
                (loud if call.band else quiet).append((sound, profile))
    chosen = _unlike_each_other(loud, max(round(_LOUD_SHARE * n_sounds), n_sounds - len(quiet)))
    kinds = chosen, _unlike_each_other(quiet, n_sounds - len(chosen))
    # Interleaved, so that someone who stops half way has both kinds.
    turns = {sound: turn / len(kind) for kind in kinds for turn, sound in enumerate(kind)}
    return sorted(turns, key=turns.__getitem__)


def _pieces(clip: Clip, seconds: float) -> list[tuple[Call, Floats]]:
    """Each sound that stands out, with its band, and a few pieces without one."""
    seconds = min(seconds, clip.end - clip.start)
    hearing = Hearing.of(clip, None)
    pieces: list[Call] = []
    for phrase in find_phrases(hearing, _PAUSE_SECONDS, seconds):
        spare = max(seconds - (phrase.end - phrase.start), 0) / 2
        start, end = max(phrase.start - spare, clip.start), min(phrase.end + spare, clip.end)
        # Neighbours that are only widened into each other would be one example twice.
        if not pieces or phrase.start >= pieces[-1].end:
            pieces.append(Call(start, end, phrase.band))
    starts = clip.start + seconds * np.arange(int((clip.end - clip.start) / seconds))
    free = [
        Call(start, start + seconds)
        for start in starts.tolist()
        if not any(piece.start < start + seconds and start < piece.end for piece in pieces)
    ]
    pieces += free[:: -(-len(free) // _QUIET_PIECES_A_STRETCH) or 1]

    spectra = hearing.spectra
    centres = (spectra.edges[:-1] + spectra.edges[1:]) / 2
    described = []
    for piece in pieces:
        first, stop = (round(t / spectra.hop) - spectra.first for t in (piece.start, piece.end))
        if (power := spectra.power[max(first, 0) : max(stop, 0)]).any():
            levels = (power / power.max()) ** 0.25
            shapes = (levels.mean(axis=0), 2 * levels.std(axis=0))
            profile = [np.interp(_PROFILE_HERTZ, centres, shape, right=0) for shape in shapes]
            described.append((piece, np.concatenate(profile)))
    return described


def _unlike_each_other(sounds: Sequence[tuple[Example, Floats]], count: int) -> list[Example]:
    if len(sounds) <= count or count <= 0:
        return [example for example, _ in sounds[: max(count, 0)]]
    from sklearn.cluster import kmeans_plusplus

    # These seeds cover the common sounds and the rare ones, without being all outliers.
    _, chosen = kmeans_plusplus(np.array([profile for _, profile in sounds]), count, random_state=0)
    return [sounds[index][0] for index in dict.fromkeys(chosen.tolist())]
