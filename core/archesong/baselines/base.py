"""What the comparison methods have in common."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, ClassVar, dataclass_transform

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from archesong.arrays import Floats, Integers
from archesong.classifiers.base import (
    Assessment,
    SetClassifier,
    VectorSet,
    batches,
    not_held_out,
    set_starts,
)
from archesong.classifiers.dictionaries import (
    DICTIONARY_SETTINGS,
    Dictionaries,
    class_samples,
    learn_dictionaries,
)
from archesong.classifiers.scaling import mean_and_scale
from archesong.parts import Setting
from archesong.progress import Progress, silent
from archesong.threads import map_threads, single_threaded_blas

N_ATOMS = {"n_atoms": DICTIONARY_SETTINGS["n_atoms"]}

_MOST_A_CLASS = 5000
"""Vectors that a class's own model learns from: as many as the papers' methods get by default."""
_MOST_POOLED = 20_000


@dataclass_transform(eq_default=False, kw_only_default=True)
class WithParameters:
    """Gives each subclass a constructor whose keywords are its annotated attributes."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(cls, eq=False, repr=False, kw_only=True)


class Baseline(WithParameters, SetClassifier):
    """Subclasses write `_learn` and `_scores`, which get standardised vectors by default."""

    standardises: ClassVar[bool] = True

    random_state: int | None = 0

    def held_out(
        self, X: Sequence[VectorSet], y: ArrayLike, groups: ArrayLike, progress: Progress = silent
    ) -> Assessment:
        """Nothing: calibration would take three more fits, and never changes the best class."""
        return not_held_out(len(X), len(self.classes_))

    def _learn(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        raise NotImplementedError

    def _scores(self, sets: list[Floats]) -> Floats:
        """Shape (examples, classes)."""
        raise NotImplementedError

    def _fit(
        self, sets: list[Floats], targets: Integers, groups: Integers, progress: Progress
    ) -> None:
        if self.standardises:
            self.mean_, self.scale_ = mean_and_scale(sets)
        with single_threaded_blas, unconverged_allowed():
            self._learn(self._scaled(sets), targets, progress)

    def _assess(self, sets: list[Floats]) -> Assessment:
        with single_threaded_blas:
            scores = self._scores(self._scaled(sets))
        return Assessment(scores, scores.max(axis=1))

    def _scaled(self, sets: list[Floats]) -> list[Floats]:
        return [(x - self.mean_) / self.scale_ for x in sets] if self.standardises else sets


def own_settings(*names: str, of: type[SetClassifier]) -> dict[str, Setting]:
    return {name: of.settings[name] for name in names}


def unconverged_allowed() -> AbstractContextManager[None]:
    """Iterations are capped on purpose, and a short call can have few distinct frames."""
    return warnings.catch_warnings(action="ignore", category=ConvergenceWarning)


def vectors_by_class(
    sets: Sequence[Floats], targets: Integers, most: int = _MOST_A_CLASS
) -> list[Floats]:
    return [vectors for vectors, _ in class_samples(sets, targets, most)]


def class_dictionaries(sets: Sequence[Floats], targets: Integers, **options: Any) -> Dictionaries:
    """Each class's archetypes. The `options` are those of `learn_dictionaries`."""
    return learn_dictionaries(class_samples(sets, targets, _MOST_A_CLASS), **options)


def balanced_pool(
    sets: Sequence[Floats], targets: Integers, most: int = _MOST_POOLED
) -> tuple[Floats, Integers]:
    """About `most` vectors, of which no class has more than its share, and the class of each."""
    by_class = vectors_by_class(sets, targets, -(-most // (int(targets.max()) + 1)))
    return np.vstack(by_class), np.repeat(np.arange(len(by_class)), list(map(len, by_class)))


def pooled(
    describe: Callable[[Floats], Floats],
    sets: Sequence[Floats],
    progress: Progress = silent,
    statistics: Sequence[Callable[..., Floats]] = (np.mean,),
) -> Floats:
    """A row a set: `statistics`, side by side, of what `describe` makes of each of its vectors."""

    def pool(run: slice) -> list[Floats]:
        parts = np.split(describe(np.vstack(sets[run])), set_starts(sets[run])[1:-1])
        return [np.hstack([statistic(part, axis=0) for statistic in statistics]) for part in parts]

    rows = map_threads(pool, batches(sets), progress, "Describing the examples")
    return np.array([row for run in rows for row in run])
