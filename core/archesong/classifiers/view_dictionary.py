"""What `auto` learns of one view: a projection, every class's atoms, and two ways to score."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np
import scipy.linalg

from archesong import archetypes
from archesong.archetypes.coding import SimplexCoder
from archesong.arrays import Floats, Integers
from archesong.classifiers.base import set_starts
from archesong.classifiers.dictionaries import best_atoms
from archesong.parts import Layout, Part
from archesong.progress import Progress
from archesong.sound.front_ends.ripples import unit_rows
from archesong.threads import map_threads, slices

_NOISE_ATOMS = 48
_MOST_FOR_AXES = 3000
_NOISE_THINNING = 8  # the axes should reach noise, but serve the classes
_LEAST_VARIANCE = 1e-3
_MOST_A_CELL = 1500
_STEPS = 4  # further steps move the atoms without making them tell classes apart any better
_RIDGE, _ATOM_RIDGE = 0.3, 0.05
_ROWS_AT_ONCE = 512


class Recipe(NamedTuple):
    """How to treat a kind of view."""

    n_axes: int
    whitening: float
    """From 0, principal axes as they are, to 1, all of them with equal variance."""
    sharpness: float
    """Of the kernel between a vector and an atom."""
    trust: tuple[float, float]
    """The weights of its share and of its likeness, before held-out recordings adjust them."""


class Bag(NamedTuple):
    """The vectors of one example in one view, with weights that sum to one."""

    vectors: Floats
    weights: Floats


class Stack(NamedTuple):
    """The projected vectors of several examples, one example after another."""

    vectors: Floats
    weights: Floats
    starts: Integers

    def pooled(self, values: Floats) -> Floats:
        """Each example's weighted mean of `values`, which has a row a vector."""
        return np.add.reduceat(values * self.weights[:, None], self.starts[:-1])

    def rows(self, examples: Integers) -> Integers:
        """Where the vectors of `examples` lie."""
        return np.concatenate([np.arange(*self.starts[each : each + 2]) for each in examples])

    def of(self, examples: Integers) -> "Stack":
        """A stack of only these."""
        rows, sizes = self.rows(examples), np.diff(self.starts)[examples]
        return Stack(self.vectors[rows], self.weights[rows], np.cumsum([0, *sizes]))


class Scores(NamedTuple):
    """A row a vector, or a row an example."""

    shares: Floats
    """The convex weight on each class's atoms, and in a last column on the atoms of noise."""
    likeness: Floats
    """A ridge regression of the classes on the kernel to every atom."""


class ViewDictionary(Part):
    """The joint dictionary of one view.

    Each class has a few atoms for each fold of its recordings. Leaving out a fold's atoms
    therefore leaves its recordings out exactly, and a check needs no second fit.
    """

    stored: ClassVar[tuple[str, ...]] = (
        *("mean_", "axes_", "sharpness_", "atoms_", "atom_classes_", "noise_atoms_"),
        *("coefficients_", "intercepts_"),
    )
    layouts: ClassVar[dict[str, Layout]] = {
        "mean_": Layout("f", ("features",)),
        "axes_": Layout("f", ("features", "axes")),
        "atoms_": Layout("f", ("atoms", "axes")),
        "atom_classes_": Layout("iu", ("atoms",), indexes="classes"),
        "noise_atoms_": Layout("f", ("noise", "axes")),
        "coefficients_": Layout("f", ("atoms", "classes")),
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
    ) -> tuple[Self, Integers, Scores]:
        """Learn `n_atoms` atoms for each class. `folds` is -1 for examples never held out.

        Returns also each atom's heaviest example and vector, and the examples' held-out scores.
        """
        self.sharpness_ = recipe.sharpness
        self.mean_, self.axes_ = _principal_axes(bags, noise, recipe, seed)
        stack = self.project(bags)
        cells = [
            np.flatnonzero((targets == target) & (folds == fold))
            for target, fold in np.unique(np.column_stack([targets, folds]), axis=0)
        ]
        counts = np.bincount(targets)

        def learn(cell: Integers) -> tuple[Floats, Integers]:
            target, rows = targets[cell[0]], stack.rows(cell)
            size = max(round(n_atoms[target] * len(cell) / counts[target]), 1)
            atoms, heaviest = _archetypes(stack.vectors[rows], stack.weights[rows], size, seed)
            return atoms, rows[heaviest]

        atoms, rows = zip(*map_threads(learn, cells, progress, "Finding archetypes"), strict=True)
        self.atoms_, heaviest = np.vstack(atoms), np.concatenate(rows)
        examples = np.searchsorted(stack.starts, heaviest, side="right") - 1
        self.atom_classes_ = targets[examples]
        self.noise_atoms_ = self.atoms_[:0]
        if noise:
            self.noise_atoms_ = _archetypes(*self.project(noise)[:2], _NOISE_ATOMS, seed)[0]

        def pooled_kernel(run: slice) -> Floats:
            part = stack.of(np.arange(run.start, run.stop))
            return part.pooled(self._kernel(part.vectors, self.atoms_))

        kernels = np.vstack(map_threads(pooled_kernel, slices(len(bags), 32)))
        between = self._kernel(self.atoms_, self.atoms_)
        self.coefficients_, self.intercepts_ = _ridge(kernels, between, targets)
        self.restored()

        held_out = Scores(*(np.full((len(bags), len(counts) + extra), np.nan) for extra in (1, 0)))

        def check(fold: int) -> None:
            held, kept = folds == fold, folds[examples] != fold
            part = stack.of(np.flatnonzero(held))
            coder = SimplexCoder(np.vstack([self.atoms_[kept], self.noise_atoms_]))
            shares = self._shares(coder, self.atom_classes_[kept], part.vectors)
            slopes, intercepts = _ridge(
                kernels[~held][:, kept], between[kept][:, kept], targets[~held]
            )
            held_out.shares[held] = part.pooled(shares)
            held_out.likeness[held] = kernels[held][:, kept] @ slopes + intercepts

        map_threads(check, np.unique(folds[folds >= 0]).tolist())
        return self, np.column_stack([examples, heaviest - stack.starts[examples]]), held_out

    def restored(self) -> None:
        self._coder = SimplexCoder(np.vstack([self.atoms_, self.noise_atoms_]))

    def project(self, bags: Sequence[Bag]) -> Stack:
        """The vectors on the unit sphere of the partly whitened axes."""

        def project(run: slice) -> Floats:
            vectors = np.vstack([bag.vectors for bag in bags[run]])
            return unit_rows((vectors - self.mean_) @ self.axes_)

        vectors = np.vstack(map_threads(project, slices(len(bags), 16)))
        weights = [bag.weights for bag in bags]
        return Stack(vectors, np.concatenate(weights), set_starts(weights))

    def scores(self, vectors: Floats) -> Scores:
        """The scores of each projected vector."""

        def score(rows: slice) -> Scores:
            return Scores(
                self._shares(self._coder, self.atom_classes_, vectors[rows]),
                self._kernel(vectors[rows], self.atoms_) @ self.coefficients_ + self.intercepts_,
            )

        parts = map_threads(score, slices(len(vectors), _ROWS_AT_ONCE))
        return Scores(*map(np.vstack, zip(*parts, strict=True)))

    def nearest_atoms(self, vectors: Floats) -> Integers:
        """Shape (vectors, classes): each class's atom that is nearest to each projected vector."""
        return best_atoms(vectors @ self.atoms_.T, self.atom_classes_)

    def _kernel(self, vectors: Floats, atoms: Floats) -> Floats:
        return np.exp(np.float32(self.sharpness_) * (vectors @ atoms.T - 1))

    def _shares(self, coder: SimplexCoder, atom_classes: Integers, vectors: Floats) -> Floats:
        n_columns = len(self.intercepts_) + 1
        columns = np.append(atom_classes, np.full(len(self.noise_atoms_), n_columns - 1))
        codes = coder.encode_sparse(vectors)
        cells = np.arange(len(vectors))[:, None] * n_columns + columns[codes.indices]
        shares = np.bincount(cells.ravel(), codes.weights.ravel(), len(vectors) * n_columns)
        return shares.reshape(-1, n_columns).astype(float, copy=False)


def _principal_axes(
    bags: Sequence[Bag], noise: Sequence[Bag], recipe: Recipe, seed: int | None
) -> tuple[Floats, Floats]:
    """The mean, and the axes as columns, scaled so that the lesser ones count for more."""
    from sklearn.utils.extmath import randomized_svd  # only training needs it

    stride = 1 + sum(len(bag.vectors) for bag in bags) // _MOST_FOR_AXES
    starts = set_starts([bag.vectors for bag in bags])[:-1]
    picked = [
        bag.vectors[-first % stride :: stride] for bag, first in zip(bags, starts, strict=True)
    ]
    sample = np.vstack([*picked, *(bag.vectors[::_NOISE_THINNING] for bag in noise)])
    mean = sample.mean(axis=0)
    n_axes = min(recipe.n_axes, *sample.shape)
    _, spreads, axes = randomized_svd(sample - mean, n_axes, n_iter=1, random_state=seed)
    variances = (spreads / max(spreads[0], 1e-12)) ** 2 + _LEAST_VARIANCE
    return mean, np.ascontiguousarray(axes.T * variances ** (-recipe.whitening / 2), np.float32)


def _archetypes(
    vectors: Floats, weights: Floats, n_atoms: int, seed: int | None
) -> tuple[Floats, Integers]:
    """Atoms moved out to the unit sphere, and the row that weighs most in each."""
    rows = np.arange(0, len(vectors), 1 + len(vectors) // _MOST_A_CELL)
    if len(rows) <= n_atoms:
        return vectors[rows], rows
    analysis = archetypes.ArchetypalAnalysis(n_atoms, max_iter=_STEPS, random_state=seed)
    analysis.fit(vectors[rows], sample_weight=weights[rows] + 1e-6)
    heaviest = analysis.archetype_weights_.toarray().argmax(axis=1)
    return unit_rows(analysis.archetypes_.astype(np.float32)), rows[heaviest]


def _ridge(kernels: Floats, between: Floats, targets: Integers) -> tuple[Floats, Floats]:
    """Kernel ridge regression of the classes, within the span of the atoms (Nyström's method).

    `kernels` is each example's mean kernel to every atom, and `between` that of atom to atom.
    """
    counts = np.bincount(targets)
    mean = kernels.mean(axis=0)
    factor = np.linalg.cholesky(
        between + np.float32(_ATOM_RIDGE) * np.eye(len(between), dtype="f4")
    )
    features = scipy.linalg.solve_triangular(factor, (kernels - mean).T, lower=True).T
    # At unit length, a varied song, whose mean lies near the centre, counts as much as a plain one.
    length = float(np.linalg.norm(features, axis=1).mean()) or 1.0
    balance = ((counts.mean() / counts[targets]) ** 0.25).astype(np.float32)[:, None]
    features = balance * unit_rows(features)
    wanted = balance * (np.eye(len(counts), dtype="f4")[targets] - np.float32(1 / len(counts)))
    from sklearn.linear_model import ridge_regression  # only training needs it

    solved = ridge_regression(features, wanted, _RIDGE, solver="cholesky", check_input=False)
    slopes = scipy.linalg.solve_triangular(factor.T, solved.T / length, lower=False)
    return slopes, -mean @ slopes
