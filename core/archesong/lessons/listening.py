"""Moments of recordings, cut so that they are pleasant to hear."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from archesong.arrays import Floats
from archesong.datasets import map_clips
from archesong.errors import BadFileError
from archesong.sound.clip import Clip
from archesong.sound.decoding import resample
from archesong.sound.spectra import at_unit_peak

if TYPE_CHECKING:
    from archesong.lessons.sound_sample import SoundSample

_FADE_SECONDS = 0.008


class Blend(NamedTuple):
    """The moments that make one atom, heaviest first."""

    clips: list[Clip]
    weights: Floats


def faded(clip: Clip) -> Clip:
    """The clip with soft ends: a cut in the middle of a call would click."""
    from_an_end = np.minimum(steps := np.arange(len(clip.samples)), steps[::-1])
    ramp = min(_FADE_SECONDS * clip.rate, len(steps) / 8 + 1)
    gain = np.minimum(from_an_end / ramp, 1).astype(np.float32)
    return replace(clip, samples=(clip.samples - clip.samples.mean()) * gain)


def in_turn(clips: Sequence[Clip], pause: float = 2.0) -> Clip:
    """The clips one after another and equally loud. Each pause is `pause` times its clip."""
    rate = max(clip.rate for clip in clips)
    sounds = [at_unit_peak(resample(faded(clip).samples, clip.rate, rate)) for clip in clips]
    spaced = [np.pad(sound, (0, round(pause * len(sound)))) for sound in sounds]
    return Clip.whole(np.concatenate(spaced), rate)


def blends(sample: "SoundSample", mixes: Sequence[tuple[Sequence[int], Floats]]) -> list[Blend]:
    """The sound of each mix of frames and weights. A recording is decoded once for all."""
    frames = sorted({frame for rows, _ in mixes for frame in rows})
    clips = {}
    for frame, clip in zip(frames, map_clips(lambda c: c, map(sample.moment, frames)), strict=True):
        if isinstance(clip, BadFileError):
            raise clip
        clips[frame] = clip
    return [Blend([clips[frame] for frame in rows], weights) for rows, weights in mixes]
