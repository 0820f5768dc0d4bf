"""The table of methods: each is a front end and a classifier, with their defaults."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from archesong.classifiers import (
    ConvCodeClassifier,
    FusionClassifier,
    IMKClassifier,
    MinHashClassifier,
    SetClassifier,
)
from archesong.errors import SettingError
from archesong.model.calibration import Calibration
from archesong.model.comparisons import COMPARISON_FRONT_ENDS, COMPARISONS
from archesong.parts import Setting
from archesong.sound.front_ends import (
    EmbeddingFrontEnd,
    FrontEnd,
    MfccFrontEnd,
    ModulationFrontEnd,
    SuperFrameFrontEnd,
    WarpedMfccFrontEnd,
)

Row = TypeVar("Row")

FRONT_ENDS: dict[str, Callable[[], FrontEnd]] = {
    "modulations": ModulationFrontEnd,
    "birdnet": EmbeddingFrontEnd,
    "mfcc": MfccFrontEnd,
    "warped-mfcc": WarpedMfccFrontEnd,
    "super-frames": SuperFrameFrontEnd,
    **COMPARISON_FRONT_ENDS,
}


@dataclass(frozen=True)
class Method:
    """One way from sounds to labels."""

    name: str
    title: str
    summary: str
    front_end: str
    """Its usual one, in `FRONT_ENDS`."""
    classifier: Callable[[], SetClassifier]
    comparison_only: bool = False
    """Such a method can be evaluated, but not saved."""

    def settings(self, front_end: str | None = None) -> dict[str, Setting]:
        """Everything that users may change, with this method's defaults."""
        return {
            name: setting
            for part in self.build(front_end)
            for name, setting in part.described_settings().items()
        }

    def usual_front_end(self, settings: Mapping[str, Any] | None = None) -> str:
        """The papers' classifiers take one view, so BirdNET's network replaces their own."""
        replaced = (settings or {}).get("embedding") and not self.comparison_only
        return "birdnet" if replaced and self.name != "auto" else self.front_end

    def build(
        self, front_end: str | None = None, settings: Mapping[str, Any] | None = None, seed: int = 0
    ) -> tuple[FrontEnd, SetClassifier, Calibration]:
        """The unfitted parts of a model. The values of `settings` may be text, as typed."""
        seed = Setting(int, "", 0, 2**32 - 1, default=0).parse("the seed", seed)
        front_end = front_end or self.usual_front_end(settings)
        new_front_end = _look_up("front end", front_end, FRONT_ENDS)
        parts = new_front_end(), self.classifier(), Calibration()
        owners = {name: part for part in parts for name in part.settings}
        for name, value in (settings or {}).items():
            owner = _look_up(f"setting of {self.name}", name, owners)
            owner.set_params(**{name: owner.described_settings()[name].parse(name, value)})
        for part in parts:
            if hasattr(part, "random_state"):
                part.set_params(random_state=seed)
        return parts


def _imk(name: str, title: str, summary: str, depth: int, selection: str) -> Method:
    return Method(
        name, title, summary, "mfcc", partial(IMKClassifier, depth=depth, selection=selection)
    )


METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        Method(
            "auto",
            "Automatic",
            "The most accurate: archetypes of how a sound pulses and sweeps.",
            "modulations",
            FusionClassifier,
        ),
        _imk(
            "aa-imk",
            "AA-IMK",
            "Each archetype picks the nearest frame of a call; SVMs compare the picks.",
            1,
            "nearest",
        ),
        _imk(
            "aa-imk-simplex",
            "AA-IMK, simplex",
            "Each archetype picks the frame that gives it most convex weight.",
            1,
            "simplex",
        ),
        _imk(
            "daa-imk",
            "DAA-IMK",
            "Third-layer atoms pick the nearest frame of a call; SVMs compare the picks.",
            3,
            "nearest",
        ),
        _imk(
            "daa-imk-simplex",
            "DAA-IMK, simplex",
            "Third-layer atoms pick the frame that gives them most convex weight.",
            3,
            "simplex",
        ),
        Method(
            "conv-codes",
            "Conv-codes",
            "Each frame becomes a short binary code, which votes for its most similar medoid.",
            "super-frames",
            ConvCodeClassifier,
        ),
        Method(
            "min-hash",
            "Min-hash",
            "Each frame votes through a single table look-up.",
            "super-frames",
            MinHashClassifier,
        ),
        *(Method(*row, comparison_only=True) for row in COMPARISONS),
    )
}


def method_named(name: str) -> Method:
    """The row of `METHODS`, or an error that lists them."""
    return _look_up("method", name, METHODS)


def _look_up(kind: str, name: str, table: Mapping[str, Row]) -> Row:
    if name not in table:
        raise SettingError(f"{name!r} is not a {kind}. Choose from: {', '.join(table)}")
    return table[name]
