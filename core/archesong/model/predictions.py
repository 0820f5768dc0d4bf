"""What a model answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from archesong.datasets import Example
from archesong.model.sources import Source
from archesong.spreadsheets import csv_text


@dataclass(frozen=True)
class Prediction:
    """The answer for one example.

    Attributes
    ----------
    start, end : what was heard, in seconds; None if the file could not be read
    label : a class, or "unknown"; empty if the file could not be read
    confidence : the probability of the best class; 0 for "unknown"
    scores : the probability of each class, supposing that the sound is one of them
    reason : why the label is "unknown"
    error : why the file could not be read
    """

    example: Example
    start: float | None = None
    end: float | None = None
    label: str = ""
    confidence: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    reason: str = ""
    error: str = ""


class Identification(NamedTuple):
    """The answer for a whole clip, and for each call found in it."""

    overall: Prediction
    calls: list[Prediction]


class Match(NamedTuple):
    """A moment that spoke for a class, and the training sound of that class that it resembled."""

    start: float
    end: float
    share: float
    """Its part of all that spoke for the class, from 0 to 1."""
    source: Source


def predictions_csv(predictions: Iterable[Prediction], classes: Sequence[str] | None = None) -> str:
    """A row a prediction, with a `score:<class>` column for each of `classes`."""
    columns = ["file", "start", "end", "label", "confidence", "error"]
    rows = (
        {
            "file": str(answer.example.file),
            "start": _rounded(answer.start, 6),
            "end": _rounded(answer.end, 6),
            "label": answer.label,
            "confidence": _rounded(answer.confidence, 4),
            "error": answer.error,
            **{f"score:{name}": score for name, score in answer.scores.items()},
        }
        for answer in predictions
    )
    return csv_text([*columns, *(f"score:{name}" for name in classes or ())], rows)


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
