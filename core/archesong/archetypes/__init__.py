"""Simplex coding, archetypal analysis and deep archetypal analysis, on plain matrices."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from archesong.archetypes.coding import SimplexCoder, SparseCodes, simplex_encode

if TYPE_CHECKING:
    from archesong.archetypes.estimators import ArchetypalAnalysis, DeepArchetypalAnalysis

__all__ = [
    "ArchetypalAnalysis",
    "DeepArchetypalAnalysis",
    "SimplexCoder",
    "SparseCodes",
    "simplex_encode",
]


def __getattr__(name: str) -> Any:
    # The estimators bring scikit-learn, which coding alone should not wait for.
    if name in __all__:
        return getattr(import_module(f"{__name__}.estimators"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
