"""What every classifier does: sets of vectors in, a score a class out."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from archesong.arrays import Floats, Integers
from archesong.errors import SettingError
from archesong.parts import Layout, Part
from archesong.progress import Progress, silent, stage
from archesong.sound.front_ends import Views

if TYPE_CHECKING:
    from sklearn.utils import Tags

VectorSet = ArrayLike | Views
"""One example: an array of shape (vectors, features), or what a front end made of it."""

_ENOUGH_HELD_OUT = 150


class Assessment(NamedTuple):
    """What a classifier makes of some examples."""

    scores: Floats
    """Shape (examples, classes). Higher is likelier."""
    familiarity: Floats
    """Shape (examples,). Low for a sound that resembles none of the training sounds."""


class Evidence(NamedTuple):
    """Why one example scored as it did. A row a vector, counted through its views in order."""

    parts: Floats
    """Shape (vectors, classes): what the vector adds to each class's score."""
    atoms: Integers
    """Shape (vectors, classes): the atom of each class that it matched, in `atom_origins_`."""


class SetClassifier(Part):
    """A classifier of examples that are sets of vectors, of any sizes.

    Subclasses write `_fit` and `_assess`, and `evidence` if they have atoms.
    """

    stored: ClassVar[tuple[str, ...]] = ("classes_",)
    layouts: ClassVar[dict[str, Layout]] = {"classes_": Layout("U", ("classes",))}

    usual_sharpness: ClassVar[float] = 3.0
    """What to multiply scores by before a softmax, where too little is held out to tell."""
    usual_threshold: ClassVar[float | None] = None
    """The familiarity under which a sound is unknown, in the same case."""
    field_threshold: ClassVar[float] = np.inf
    """What it comes to on hard recordings. Clean examples raise it only halfway above this."""

    classes_: NDArray[Any]
    atom_origins_: Integers
    """Shape (atoms, 2): the training example and its vector that weigh most in each atom."""

    def fit(
        self,
        X: Sequence[VectorSet],
        y: ArrayLike,
        groups: ArrayLike | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Learn from examples `X` with labels `y`. Examples of one recording share a group."""
        self.check_settings()
        self.classes_, targets = np.unique(np.asarray(y), return_inverse=True)
        units = np.unique(np.arange(len(X)) if groups is None else groups, return_inverse=True)[1]
        if not len(X) == len(targets) == len(units):
            raise SettingError("X, y and groups must have the same length")
        if len(self.classes_) < 2:
            raise SettingError("training needs examples of at least two classes")
        for learnt_before in ("n_features_in_", "held_out_"):
            vars(self).pop(learnt_before, None)
        self._fit(self._inputs(X), targets, units, progress)
        return self

    def assess(self, X: Sequence[VectorSet]) -> Assessment:
        """A score a class, and the familiarity, of each example."""
        if not hasattr(self, "classes_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")
        if not len(X):
            return Assessment(np.zeros((0, len(self.classes_))), np.zeros(0))
        return self._assess(self._inputs(X))

    def decision_function(self, X: Sequence[VectorSet]) -> Floats:
        """Shape (examples, classes); for two classes, the second one's lead over the first."""
        scores = self.assess(X).scores
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Sequence[VectorSet]) -> NDArray[Any]:
        """The best class of each example."""
        best = self.assess(X).scores.argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Sequence[VectorSet], y: ArrayLike) -> float:
        """The share of the examples that get their label."""
        return float(np.mean(self.predict(X) == np.asarray(y)))

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.target_tags.required = True
        return tags

    def evidence(self, example: VectorSet) -> Evidence:
        """Each vector's part in the scores of one example."""
        raise NotImplementedError

    def held_out(
        self, X: Sequence[VectorSet], y: ArrayLike, groups: ArrayLike, progress: Progress = silent
    ) -> Assessment:
        """The training examples, each assessed without its group; NaN where that is impossible.

        A `_fit` that can tell this cheaply leaves it in `held_out_`. Otherwise it takes new fits.
        """
        if hasattr(self, "held_out_"):
            return self.held_out_
        from sklearn.base import clone

        labels, units = np.asarray(y), np.asarray(groups)
        result = not_held_out(len(X), len(self.classes_))
        for fold, (train, test) in enumerate(folds_by_group(labels, units, 3)):
            if np.isfinite(result.familiarity).sum() >= _ENOUGH_HELD_OUT:
                break
            report = stage(progress, fold / 3, (fold + 1) / 3)
            fitted = clone(self).fit([X[i] for i in train], labels[train], units[train], report)
            result.scores[test], result.familiarity[test] = fitted.assess([X[i] for i in test])
        return result

    def _fit(
        self, sets: list[Any], targets: Integers, groups: Integers, progress: Progress
    ) -> None:
        """`sets` come from `_inputs`; `targets` index `classes_`; `groups` count from 0."""
        raise NotImplementedError

    def _assess(self, sets: list[Any]) -> Assessment:
        raise NotImplementedError

    def _inputs(self, X: Sequence[VectorSet]) -> list[Any]:
        """Each example as a checked float32 array. Of several views, the first is taken."""
        return [
            self._checked(next(iter(x.values())).vectors if isinstance(x, dict) else x, number)
            for number, x in enumerate(X)
        ]

    def _checked(self, given: ArrayLike, number: int) -> Floats:
        """The vectors of example `number`, which must be as wide as those seen before."""
        vectors = np.asarray(given, np.float32)
        if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
            raise SettingError(f"example {number} is not a 2-D array of finite numbers")
        width = vars(self).setdefault("n_features_in_", vectors.shape[1])
        if vectors.shape[1] != width:
            raise SettingError(f"example {number} has {vectors.shape[1]} features, not {width}")
        return vectors


def not_held_out(n_examples: int, n_classes: int) -> Assessment:
    """An assessment of NaNs, for folds to fill."""
    return Assessment(np.full((n_examples, n_classes), np.nan), np.full(n_examples, np.nan))


def folds_by_group(
    labels: NDArray[Any], groups: NDArray[Any], n_folds: int
) -> Iterator[tuple[Integers, Integers]]:
    """Training and held-out rows, with groups whole and every class in every training side.

    A group that holds the last examples of a class is never held out.
    """
    targets = np.unique(labels, return_inverse=True)[1]
    units = np.unique(groups, return_inverse=True)[1]
    counts = np.zeros((units.max() + 1, targets.max() + 1), np.int32)
    np.add.at(counts, (units, targets), 1)
    totals = counts.sum(axis=0)
    held = np.zeros((n_folds, counts.shape[1]), np.int32)
    fold_of = np.full(len(counts), -1)
    for unit in np.argsort(-counts.sum(axis=1), kind="stable"):
        possible = np.flatnonzero((held + counts[unit] < totals).all(axis=1))
        if len(possible):
            crowding = held[possible] @ (counts[unit] / totals) + 1e-9 * held[possible].sum(axis=1)
            fold_of[unit] = possible[crowding.argmin()]
            held[fold_of[unit]] += counts[unit]
    for fold in np.unique(fold_of[fold_of >= 0]):
        yield np.flatnonzero(fold_of[units] != fold), np.flatnonzero(fold_of[units] == fold)


def batches(sets: Sequence[Floats], n_vectors: int = 1024) -> list[slice]:
    """Runs of consecutive sets with about `n_vectors` vectors between them."""
    firsts = np.flatnonzero(np.diff(set_starts(sets)[:-1] // n_vectors, prepend=-1)).tolist()
    return [slice(*ends) for ends in zip(firsts, [*firsts[1:], len(sets)], strict=True)]


def set_starts(sets: Sequence[NDArray[Any]]) -> Integers:
    """Where each set begins once they are stacked, and where the last one ends."""
    return np.cumsum([0, *map(len, sets)])
