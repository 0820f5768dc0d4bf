"""The two scores that `auto` takes from a joint dictionary: convex share, and likeness."""

from typing import NamedTuple

import numpy as np
import scipy.linalg

from archesong.archetypes.coding import SimplexCoder
from archesong.arrays import Floats, Integers, unit_rows
from archesong.threads import map_threads, slices

_RIDGE, _ATOM_RIDGE = 0.3, 0.05
_ROWS_AT_ONCE = 512


class Scores(NamedTuple):
    """A row a vector, or a row an example."""

    shares: Floats
    """The convex weight on each class's atoms, and in a last column on the atoms of noise."""
    votes: Floats
    """Shape (rows, classes, 2): the share, and a regression on the likeness to every atom."""


class Scorer:
    """Atoms, ready to score vectors of unit length.

    A vector's votes are multiplied by its share outside noise, to the power `noise_discount`.
    """

    def __init__(
        self,
        atoms: Floats,
        classes: Integers,
        noise_atoms: Floats,
        regression: tuple[Floats, Floats],
        sharpness: float,
        noise_discount: float,
    ) -> None:
        self._atoms, self._sharpness, self._noise_discount = atoms, sharpness, noise_discount
        self._slopes, self._intercepts = regression
        self._coder = SimplexCoder(np.vstack([atoms, noise_atoms]))
        self._columns = np.append(classes, np.full(len(noise_atoms), len(self._intercepts)))

    def __call__(self, vectors: Floats) -> Scores:
        runs = slices(len(vectors), _ROWS_AT_ONCE)
        parts = map_threads(lambda rows: self._score(vectors[rows]), runs)
        return Scores(*map(np.concatenate, zip(*parts, strict=True)))

    def _score(self, vectors: Floats) -> Scores:
        codes = self._coder.encode_sparse(vectors)
        shares = np.zeros((len(vectors), len(self._intercepts) + 1))
        cells = np.arange(len(vectors))[:, None], self._columns[codes.indices]
        np.add.at(shares, cells, codes.weights.astype(float))
        likeness = kernel(vectors, self._atoms, self._sharpness) @ self._slopes + self._intercepts
        kept = np.maximum(1 - shares[:, -1:, None], 0) ** self._noise_discount
        return Scores(shares, kept * np.stack([shares[:, :-1], likeness], axis=2))


def kernel(vectors: Floats, atoms: Floats, sharpness: float) -> Floats:
    """The Gaussian kernel, for rows of unit length."""
    return np.exp(np.float32(sharpness) * (vectors @ atoms.T - 1))


def likeness_regression(
    kernels: Floats, between: Floats, targets: Integers
) -> tuple[Floats, Floats]:
    """Kernel ridge regression of the classes within the span of the atoms (Nyström's method).

    `kernels` is each example's mean kernel to every atom, and `between` that of atom to atom.
    Returns the slopes, (atoms, classes), and the intercepts.
    """
    from sklearn.linear_model import ridge_regression  # only training needs it

    counts, mean = np.bincount(targets), kernels.mean(axis=0)
    factor = np.linalg.cholesky(between + np.diag(np.full(len(between), _ATOM_RIDGE, np.float32)))
    features = scipy.linalg.solve_triangular(factor, (kernels - mean).T, lower=True).T
    length = float(np.linalg.norm(features, axis=1).mean()) or 1.0
    # Rare classes count for more, though not so much that one odd example rules.
    balance = ((counts.mean() / counts[targets]) ** 0.25).astype(np.float32)[:, None]
    wanted = np.eye(len(counts), dtype=np.float32)[targets] - np.float32(1 / len(counts))
    # At unit length, a varied song, whose mean lies near the centre, counts as much as a plain one.
    solved = ridge_regression(balance * unit_rows(features), balance * wanted, _RIDGE)
    slopes = scipy.linalg.solve_triangular(factor.T, solved.T / length)
    return slopes, -mean @ slopes
