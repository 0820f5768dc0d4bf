"""Neighbouring pieces, joined into events that have one label and one confidence."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from archesong.classifiers import FusionClassifier
from archesong.survey.listening import Listener, Piece

DEFAULT_THRESHOLD = 0.4
LOWEST_KEPT = 0.02
"""Candidates with less confidence than this are not stored."""
LONGEST_EVENT = 30.0

# Most of what a scan hears is no class at all, so it asks for more familiarity than `classify`.
# A single target has all the rest of the model as its negatives, which does that work instead.
_STRICTER = 0.3
_MOST_ASKED, _MOST_ASKED_OF_ONE_TARGET = 0.55, 0.1
_DOUBT = 0.12  # the familiarity over which the odds change e-fold
_USUAL_DECIBELS, _STRENGTH_WEIGHT = 5.0, 0.14
_UNFAMILIAR = 0.2


class Event(NamedTuple):
    start: float
    end: float
    label: str
    confidence: float
    low_hz: float
    high_hz: float


class _Judged(NamedTuple):
    piece: Piece
    label: str
    confidence: float


def find_events(listener: Listener, pieces: Iterable[Piece]) -> Iterator[Event]:
    """The events of one recording, from all its pieces in order of their start."""
    for piece, label, confidence in _joined(listener, pieces):
        if confidence >= LOWEST_KEPT:
            times = round(piece.start, 4), round(piece.end, 4)
            band = round(piece.low_hz), round(piece.high_hz)
            yield Event(*times, label, round(confidence, 4), *band)


def _judged(listener: Listener, piece: Piece) -> _Judged:
    """The likeliest class but background, so that a lower threshold can always find more."""
    model = listener.model
    probabilities = listener.probabilities(piece.scores[None])[0]
    best = listener.targets[probabilities[listener.targets].argmax()]
    return _Judged(piece, model.classes[best], float(probabilities[best] * _known(listener, piece)))


def _known(listener: Listener, piece: Piece) -> float:
    """From 0 to 1: how sure it is that the sound is of any class of the model."""
    model = listener.model
    threshold = model.calibration.threshold_
    if threshold is None or not isinstance(model.classifier, FusionClassifier):
        return 1.0 if model.calibration.is_familiar(piece.familiarity) else _UNFAMILIAR
    most = _MOST_ASKED_OF_ONE_TARGET if len(listener.targets) == 1 else _MOST_ASKED
    # A faint tick resembles many things by chance.
    fullness = min(math.log(piece.strength / listener.length / _USUAL_DECIBELS), 0.5)
    lead = piece.familiarity + _STRENGTH_WEIGHT * fullness - min(threshold + _STRICTER, most)
    # A loud, long stranger stays a candidate: a chorus can be too dense to resemble its calls.
    return max(float(expit(lead / _DOUBT)), _UNFAMILIAR * max(fullness, 0))


def _joined(listener: Listener, pieces: Iterable[Piece]) -> Iterator[_Judged]:
    gap = min(listener.example_seconds / 2, 1.0)
    growing: list[_Judged] = []
    for piece in pieces:
        yield from (old for old in growing if piece.start - old.piece.end > gap)
        growing = [old for old in growing if piece.start - old.piece.end <= gap]
        new = _judged(listener, piece)
        for place, old in enumerate(growing):
            if _continues(old, new):
                growing[place] = _judged(listener, _pooled(old.piece, piece))
                break
        else:
            growing.append(new)
    yield from growing


def _continues(old: _Judged, new: _Judged) -> bool:
    """A clear call does not take in the doubtful sounds around it, nor they the call."""
    first, second = old.piece, new.piece
    return (
        old.label == new.label
        and (old.confidence >= DEFAULT_THRESHOLD) == (new.confidence >= DEFAULT_THRESHOLD)
        and (first.low_hz < second.high_hz and second.low_hz < first.high_hz)
        and (second.end - first.start <= LONGEST_EVENT or second.start < first.end)
    )


def _pooled(first: Piece, second: Piece) -> Piece:
    strength = first.strength + second.strength
    share = np.float32(second.strength / strength)
    return Piece(
        first.start,
        max(first.end, second.end),
        min(first.low_hz, second.low_hz),
        max(first.high_hz, second.high_hz),
        strength,
        float(first.familiarity + share * (second.familiarity - first.familiarity)),
        first.scores + share * (second.scores - first.scores),
    )
