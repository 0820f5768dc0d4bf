"""The classifier of `auto`: archetypal dictionaries in several views, with their scores fused."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax

from archesong.arrays import Booleans, Floats, Integers
from archesong.classifiers.atom_scores import Scores
from archesong.classifiers.bags import Bag, Stack
from archesong.classifiers.base import (
    Assessment,
    Evidence,
    SetClassifier,
    VectorSet,
    folds_by_group,
)
from archesong.classifiers.view_dictionary import Recipe, ViewDictionary
from archesong.labels import is_background
from archesong.parts import Layout, Setting
from archesong.progress import Progress, silent, stage
from archesong.sound.front_ends import View

_RECIPES = {
    "modulations": Recipe(96, whitening=0.65, sharpness=2, noise_discount=2, trust=(1.1, 0.9)),
    "peaks": Recipe(48, whitening=0.3, sharpness=2, noise_discount=0, trust=(0.08, 0.08)),
    "embedding": Recipe(
        160, whitening=0.3, sharpness=1, noise_discount=0, trust=(0.6, 2.4), full_span=1.0
    ),
}
_FOLDS = 5
_ATOMS_AN_EXAMPLE, _FEWEST_ATOMS, _MOST_ATOMS, _MOST_IN_ALL = 5, 12, 64, 2400
_MOST_ATOMS_OF_NEGATIVES = 400
_TRUST_SPREAD = 0.5  # how far the logarithm of a weight is expected to lie from the recipe's


class FusionClassifier(SetClassifier):
    """Codes each vector on the atoms of all classes at once, and on atoms of noise.

    A class scores by the share of convex weight that falls on its atoms, and by a regression on
    the vector's likeness to every atom. Recordings held out by group set how much each score of
    each view counts. A sound is familiar if one class's two scores outweigh the share of noise.
    """

    settings: ClassVar[dict[str, Setting]] = {
        "n_atoms": Setting(int, "Atoms a class. Empty: about five an example.", 1, 512),
    }
    stored: ClassVar[tuple[str, ...]] = (
        *SetClassifier.stored,
        *("views_", "trust_", "attention_", "atom_origins_"),
    )
    layouts: ClassVar[dict[str, Layout]] = SetClassifier.layouts | {
        "trust_": Layout("f", ("views", 2)),
        "attention_": Layout("f", ("views",)),
        "atom_origins_": Layout("iu", ("atoms", 2)),
    }
    usual_sharpness: ClassVar[float] = 5.0
    usual_threshold: ClassVar[float | None] = 0.1
    field_threshold: ClassVar[float] = 0.25

    trust_: Floats
    """Shape (views, 2): how much each view's share and likeness count in a score."""
    attention_: Floats
    """How much each view counts in familiarity. Held-out classes cannot tell that."""

    def __init__(self, *, n_atoms: int | None = None, random_state: int | None = None) -> None:
        self.n_atoms, self.random_state = n_atoms, random_state

    def fit(
        self,
        X: Sequence[VectorSet],
        y: ArrayLike,
        groups: ArrayLike | None = None,
        progress: Progress = silent,
        noise: Sequence[VectorSet] = (),
    ) -> Self:
        """As for any classifier. `noise` holds examples of what belongs to no class."""
        self._noise = noise
        try:
            return super().fit(X, y, groups, progress)
        finally:
            del self._noise

    def evidence(self, example: VectorSet) -> Evidence:
        scored = self._scored(self._inputs([example]))
        atoms, first_atom = [], 0
        for view, (stack, _) in zip(self.views_.values(), scored, strict=True):
            atoms.append(first_atom + view.nearest_atoms(stack.vectors))
            first_atom += len(view.atoms_)
        return Evidence(self._parts(scored), np.vstack(atoms))

    def assess_with_parts(self, example: VectorSet) -> tuple[Assessment, Floats]:
        """The assessment of one example and the `parts` of its evidence, for the cost of one."""
        scored = self._scored(self._inputs([example]))
        return self._pooled(scored), self._parts(scored)

    def restored(self) -> None:
        if sum(len(view.atoms_) for view in self.views_.values()) != len(self.atom_origins_):
            raise ValueError("its atoms do not agree")

    def _fit(
        self, sets: list[Any], targets: Integers, groups: Integers, progress: Progress
    ) -> None:
        folds = np.full(len(sets), -1)
        for fold, (_, held) in enumerate(folds_by_group(targets, groups, _FOLDS)):
            folds[held] = fold
        self.views_: dict[str, ViewDictionary] = {}
        noise = self._inputs(self._noise)
        origins, held_out, earlier = [], [], np.zeros(len(sets), int)
        for number, name in enumerate(sets[0]):
            bags = [example[name] for example in sets]
            self.views_[name] = ViewDictionary()
            places, scores = self.views_[name].fit(
                bags,
                [example[name] for example in noise],
                targets,
                folds,
                n_atoms=self._atom_counts(targets),
                recipe=_recipe(name),
                seed=self.random_state,
                progress=stage(progress, number / len(sets[0]), (number + 1) / len(sets[0])),
            )
            places[:, 1] += earlier[places[:, 0]]
            earlier += [len(bag.vectors) for bag in bags]
            origins.append(places)
            held_out.append(scores)
        self.atom_origins_ = np.vstack(origins)
        usual = _to_usual_sum(np.array([_usual_trust(name, sets) for name in self.views_]))
        self.attention_ = usual.sum(axis=1) / usual.sum()
        terms = np.concatenate([self._terms(scores) for scores in held_out], axis=2)
        terms = self.usual_sharpness * usual.ravel() * terms[folds >= 0]
        factors = _trust_factors(terms, targets[folds >= 0])
        self.trust_ = _to_usual_sum(usual * factors.reshape(usual.shape))
        self.held_out_ = self._fused(held_out)

    def _assess(self, sets: list[Any]) -> Assessment:
        return self._pooled(self._scored(sets))

    def _scored(self, sets: list[Any]) -> list[tuple[Stack, Scores]]:
        """For each view, the projected vectors of all examples and the scores of each vector."""
        scored = []
        for name, view in self.views_.items():
            stack = view.project([example[name] for example in sets])
            scored.append((stack, view.scores(stack.vectors)))
        return scored

    def _pooled(self, scored: list[tuple[Stack, Scores]]) -> Assessment:
        return self._fused([Scores(*map(stack.pooled, scores)) for stack, scores in scored])

    def _parts(self, scored: list[tuple[Stack, Scores]]) -> Floats:
        return np.vstack(
            [
                stack.weights[:, None] * (self._terms(scores) @ trust)
                for (stack, scores), trust in zip(scored, self.trust_, strict=True)
            ]
        )

    def _fused(self, by_view: list[Scores]) -> Assessment:
        scores = sum(
            self._terms(each) @ trust for each, trust in zip(by_view, self.trust_, strict=True)
        )
        shares = np.tensordot(self.attention_, [each.shares for each in by_view], axes=1)
        likeness = np.tensordot(self.attention_, [each.votes[..., 1] for each in by_view], axes=1)
        familiarity = (shares[:, :-1] + likeness).max(axis=1) - shares[:, -1]
        return Assessment(np.asarray(scores), familiarity)

    def _terms(self, scores: Scores) -> Floats:
        """Shape (rows, classes, 2). The share of noise speaks for a class of negatives."""
        return scores.votes + (scores.shares[:, -1:] * self._negatives())[:, :, None]

    def _atom_counts(self, targets: Integers) -> Integers:
        counts = np.bincount(targets)
        if self.n_atoms:
            return np.full(len(counts), self.n_atoms)
        most = max(min(_MOST_ATOMS, _MOST_IN_ALL // len(counts)), _FEWEST_ATOMS)
        # Negatives are many sounds in one class, and each that a review adds needs atoms.
        limits = np.where(self._negatives(), _MOST_ATOMS_OF_NEGATIVES, most)
        return np.clip(_ATOMS_AN_EXAMPLE * counts, _FEWEST_ATOMS, limits)

    def _negatives(self) -> Booleans:
        return np.array([is_background(str(label)) for label in self.classes_])

    def _inputs(self, X: Sequence[VectorSet]) -> list[Any]:
        """Each example as a `Bag` for each of its views. A plain array is one view."""
        examples = []
        for number, given in enumerate(X):
            if not isinstance(given, dict):
                vectors = self._checked(given, number)
                given = {"vectors": View(vectors, np.zeros(len(vectors)), 0.0)}
            examples.append({name: _bag(view) for name, view in given.items()})
        return examples


def _recipe(view_name: str) -> Recipe:
    return _RECIPES.get(view_name, _RECIPES["modulations"])


def _bag(view: View) -> Bag:
    weights = np.ones(len(view.vectors)) if view.weights is None else view.weights
    return Bag(view.vectors, (weights / weights.sum()).astype(np.float32), view.span)


def _usual_trust(name: str, sets: list[dict[str, Bag]]) -> Floats:
    recipe, span = _recipe(name), np.median([example[name].span for example in sets])
    return np.array(recipe.trust) * (min(span / recipe.full_span, 1) if recipe.full_span else 1)


def _to_usual_sum(trust: Floats) -> Floats:
    """Keeps scores on the scale that `usual_sharpness` suits, however many views there are."""
    return 2 * trust / trust.sum()


def _trust_factors(terms: Floats, targets: Integers) -> Floats:
    """The likeliest factor on each of `terms` (examples, classes, terms) in a softmax.

    A prior keeps their ratios near one where few examples were held out.
    """
    from scipy.optimize import minimize  # only training needs it

    truth = np.eye(terms.shape[1])[targets]

    def cost(logs: Floats) -> tuple[float, Floats]:
        factors, apart = np.exp(logs), logs - logs.mean()
        log_chances = log_softmax(terms @ factors, axis=1)
        slope = np.einsum("ec,ect->t", np.exp(log_chances) - truth, terms) * factors
        prior = 0.5 * (apart @ apart / _TRUST_SPREAD**2 + logs.mean() ** 2)
        slope += apart / _TRUST_SPREAD**2 + logs.mean() / len(logs)
        return prior - (truth * log_chances).sum(), slope

    start = np.zeros(terms.shape[2])
    if not len(targets):
        return np.exp(start)
    return np.exp(minimize(cost, start, jac=True, bounds=[(-6, 6)] * len(start)).x)
