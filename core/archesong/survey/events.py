"""Neighbouring pieces, joined into events that have one label and one confidence."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from archesong.labels import is_background
from archesong.model import Model
from archesong.survey.listening import Listener, Piece

DEFAULT_THRESHOLD = 0.3
LOWEST_KEPT = 0.01
"""Candidates with less confidence than this are not stored."""
LONGEST_EVENT = 30.0


class Event(NamedTuple):
    start: float
    end: float
    label: str
    confidence: float
    low_hz: float
    high_hz: float


def find_events(listener: Listener, pieces: Iterable[Piece]) -> Iterator[Event]:
    """The events of one recording, from all its pieces in order of their start."""
    model = listener.model
    for piece in _joined(pieces, min(listener.example_seconds / 2, 1.0)):
        label = model.classes[piece.scores.argmax()]
        confidence = round(_confidence(model, piece), 4)
        if confidence >= LOWEST_KEPT and not is_background(label):
            times = round(piece.start, 4), round(piece.end, 4)
            yield Event(*times, label, confidence, round(piece.low_hz), round(piece.high_hz))


def _confidence(model: Model, piece: Piece) -> float:
    probability = model.calibration.probabilities(piece.scores[None]).max()
    return float(probability * (1 if model.calibration.is_familiar(piece.familiarity) else 0.2))


def _joined(pieces: Iterable[Piece], gap: float) -> Iterator[Piece]:
    growing: dict[int, Piece] = {}
    for piece in pieces:
        label = int(piece.scores.argmax())
        if (last := growing.get(label)) is not None:
            apart = piece.start - last.end > gap
            if apart or (piece.end - last.start > LONGEST_EVENT and piece.start >= last.end):
                yield last
            else:
                piece = _pooled(last, piece)
        growing[label] = piece
    yield from growing.values()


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
