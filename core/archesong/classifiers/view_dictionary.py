"""What `auto` learns of one view: a projection, and the atoms of every class and of noise."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from archesong import archetypes
from archesong.archetypes.coding import check_atom_count
from archesong.arrays import Floats, Integers, unit_rows
from archesong.classifiers.atom_scores import Scorer, Scores, kernel, likeness_regression
from archesong.classifiers.bags import Bag, Stack, principal_axes, projected
from archesong.classifiers.dictionaries import best_atoms
from archesong.parts import Layout, Part
from archesong.progress import Progress
from archesong.threads import map_threads, slices

_NOISE_ATOMS = 48
_MOST_VECTORS_A_FIT = 1500
_STEPS = 4  # atoms need not have settled to tell classes apart


class Recipe(NamedTuple):
    """How to treat a kind of view."""

    n_axes: int
    whitening: float
    sharpness: float
    """Of the kernel between a vector and an atom."""
    noise_discount: float
    trust: tuple[float, float]
    """The weights of its share and of its likeness, before held-out recordings adjust them."""
    full_span: float = 0.0
    """It is trusted less where its vectors describe fewer seconds than this."""


class ViewDictionary(Part):
    """The joint dictionary of one view.

    Each class has a few atoms for each fold of its recordings. Leaving out a fold's atoms
    therefore leaves its recordings out of the dictionary, and a check needs no second fit.
    """

    stored: ClassVar[tuple[str, ...]] = (
        *("mean_", "axes_", "atoms_", "atom_classes_", "noise_atoms_"),
        *("slopes_", "intercepts_", "sharpness_", "noise_discount_"),
    )
    layouts: ClassVar[dict[str, Layout]] = {
        "mean_": Layout("f", ("features",)),
        "axes_": Layout("f", ("features", "axes")),
        "atoms_": Layout("f", ("atoms", "axes")),
        "atom_classes_": Layout("iu", ("atoms",), indexes="classes"),
        "noise_atoms_": Layout("f", ("noise", "axes")),
        "slopes_": Layout("f", ("atoms", "classes")),
        "intercepts_": Layout("f", ("classes",)),
    }

    def fit(
        self,
        bags: Sequence[Bag],
        noise: Sequence[Bag],
        targets: Integers,
        folds: Integers,
        *,
        n_atoms: Integers,
        recipe: Recipe,
        seed: int | None,
        progress: Progress,
    ) -> tuple[Integers, Scores]:
        """Learn `n_atoms` atoms for each class. `folds` is -1 for examples never held out.

        Returns the example and vector that weigh most in each atom, and the held-out scores.
        """
        n_vectors = np.bincount(targets, [len(bag.vectors) for bag in bags])
        check_atom_count(int(np.minimum(n_atoms, n_vectors).sum()))
        self.sharpness_, self.noise_discount_ = recipe.sharpness, recipe.noise_discount
        self.mean_, self.axes_ = principal_axes(bags, noise, recipe.n_axes, recipe.whitening, seed)
        stack = self.project(bags)
        self.atoms_, heaviest = _atoms_by_fold(stack, targets, folds, n_atoms, seed, progress)
        examples = np.searchsorted(stack.starts, heaviest, side="right") - 1
        self.atom_classes_ = targets[examples]
        self.noise_atoms_ = self.atoms_[:0]
        if noise:
            self.noise_atoms_, _ = _atoms(self.project(noise), _NOISE_ATOMS, seed)

        def mean_kernels(run: slice) -> Floats:
            part = stack.of(np.arange(run.start, run.stop))
            return part.pooled(kernel(part.vectors, self.atoms_, self.sharpness_))

        kernels = np.vstack(map_threads(mean_kernels, slices(len(bags), 32)))
        between = kernel(self.atoms_, self.atoms_, self.sharpness_)
        self.slopes_, self.intercepts_ = likeness_regression(kernels, between, targets)
        self.restored()

        shapes = (len(bags), len(n_atoms) + 1), (len(bags), len(n_atoms), 2)
        held_out = Scores(*(np.full(shape, np.nan) for shape in shapes))

        def check(fold: int) -> None:
            held, kept = folds == fold, np.flatnonzero(folds[examples] != fold)
            regression = likeness_regression(
                kernels[np.ix_(~held, kept)], between[np.ix_(kept, kept)], targets[~held]
            )
            part = stack.of(np.flatnonzero(held))
            scores = self._scorer(kept, regression)(part.vectors)
            held_out.shares[held], held_out.votes[held] = map(part.pooled, scores)

        checked = np.unique(folds[folds >= 0]).tolist()
        map_threads(check, checked, lambda _, message: progress(1, message), "Checking")
        return np.column_stack([examples, heaviest - stack.starts[examples]]), held_out

    def restored(self) -> None:
        self.scores = self._scorer(slice(None), (self.slopes_, self.intercepts_))

    def project(self, bags: Sequence[Bag]) -> Stack:
        """The vectors of `bags`, as `scores` takes them."""
        return projected(bags, self.mean_, self.axes_)

    def nearest_atoms(self, vectors: Floats) -> Integers:
        """Shape (vectors, classes): each class's atom that is nearest to each projected vector."""
        return best_atoms(vectors @ self.atoms_.T, self.atom_classes_)

    def _scorer(self, kept: Integers | slice, regression: tuple[Floats, Floats]) -> Scorer:
        atoms, classes = self.atoms_[kept], self.atom_classes_[kept]
        return Scorer(
            atoms, classes, self.noise_atoms_, regression, self.sharpness_, self.noise_discount_
        )


def _atoms_by_fold(
    stack: Stack,
    targets: Integers,
    folds: Integers,
    n_atoms: Integers,
    seed: int | None,
    progress: Progress,
) -> tuple[Floats, Integers]:
    """The atoms of all classes in order, and the row of `stack` that weighs most in each."""
    counts = np.bincount(targets)

    def learn(cell: Integers) -> tuple[Floats, Integers]:
        target, fold = cell
        examples = np.flatnonzero((targets == target) & (folds == fold))
        size = max(round(n_atoms[target] * len(examples) / counts[target]), 1)
        atoms, heaviest = _atoms(stack.of(examples), size, seed)
        return atoms, stack.rows(examples)[heaviest]

    cells = np.unique(np.column_stack([targets, folds]), axis=0)
    atoms, rows = zip(*map_threads(learn, cells, progress, "Finding archetypes"), strict=True)
    return np.vstack(atoms), np.concatenate(rows)


def _atoms(stack: Stack, n_atoms: int, seed: int | None) -> tuple[Floats, Integers]:
    """Archetypes moved out to the unit sphere, and the row that weighs most in each."""
    rows = np.arange(0, len(stack.vectors), 1 + len(stack.vectors) // _MOST_VECTORS_A_FIT)
    if len(rows) <= n_atoms:
        return stack.vectors[rows], rows
    analysis = archetypes.ArchetypalAnalysis(n_atoms, max_iter=_STEPS, random_state=seed)
    analysis.fit(stack.vectors[rows], sample_weight=stack.weights[rows] + 1e-6)
    heaviest = analysis.archetype_weights_.toarray().argmax(axis=1)
    return unit_rows(analysis.archetypes_.astype(np.float32)), rows[heaviest]
