"""Classify animal sounds from a few labelled recordings, with archetypal analysis."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Resolved on first use, so that `archesong --help` loads no numerical library.
_HOMES = {
    "ArchesongError": "errors",
    "ArchetypalAnalysis": "archetypes",
    "Cancelled": "errors",
    "ConvCodeClassifier": "classifiers",
    "DeepArchetypalAnalysis": "archetypes",
    "FusionClassifier": "classifiers",
    "IMKClassifier": "classifiers",
    "evaluate": "evaluation",
    "load_dataset": "datasets",
    "load_model": "model",
    "scan": "survey",
    "simplex_encode": "archetypes",
    "train": "model",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'archesong' has no attribute {name!r}")
    return getattr(import_module(f"archesong.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
