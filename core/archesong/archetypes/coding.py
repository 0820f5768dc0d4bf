"""Exact convex weights of samples on fixed atoms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from archesong.archetypes.kernels import code_rows
from archesong.archetypes.mixes import Mixes
from archesong.arrays import Floats, Integers
from archesong.errors import SettingError
from archesong.threads import map_threads, single_threaded_blas, slices

# The slope, at unit scale, under which an atom is not worth adding: the products' rounding error.
PRECISION = {np.dtype(np.float32): 3e-7, np.dtype(np.float64): 1e-13}
MOST_ATOMS = 16_000
"""The Gram matrix of so many takes 2 GB."""
_BLOCK_ROWS = 256


class SparseCodes(NamedTuple):
    """Convex weights, one row a sample, largest first and padded with zero weights."""

    indices: Integers
    """(n, m) int32: the atoms that each sample uses."""
    weights: Floats
    """(n, m) float32."""
    residuals: Floats
    """(n,): each sample's squared distance from its reconstruction."""


class SimplexCoder:
    """Finds, for each sample x, the w >= 0 with sum 1 that minimises |x - w @ atoms|.

    The atoms' Gram matrix (8 bytes for each pair) is taken once, so keep the coder to code many
    batches. Threads may share it. float32 samples are multiplied in float32, others in float64.
    """

    def __init__(self, atoms: ArrayLike) -> None:
        self.atoms = finite_matrix(atoms, "atoms")
        check_atom_count(len(self.atoms))
        # Convex weights ignore shifts and scaling; rounding errors do not.
        self._centre = self.atoms.mean(axis=0)
        centred = np.subtract(self.atoms, self._centre, dtype=np.float64)
        self._scale = float(np.square(centred).sum(axis=1).mean()) or 1.0
        scaled = centred / self._scale
        self._scaled = {dtype: scaled.T.astype(dtype, order="C") for dtype in PRECISION}
        with single_threaded_blas:
            centred /= np.sqrt(self._scale)
            self._gram = centred @ centred.T

    def encode(self, X: ArrayLike) -> Floats:
        """The weights as an (n_samples, n_atoms) matrix, float32 if `X` is."""
        samples = self._checked(X)
        codes = np.zeros((len(samples), len(self.atoms)), samples.dtype)

        def fill(rows: slice) -> None:
            mixes, _ = self._code(samples[rows])
            row, place = np.nonzero(np.arange(mixes.sizes.max()) < mixes.sizes[:, None])
            codes[rows][row, mixes.supports[row, place]] = mixes.weights[row, place]

        map_threads(fill, slices(len(samples), _BLOCK_ROWS))
        return codes

    def encode_sparse(self, X: ArrayLike) -> SparseCodes:
        """The weights that are not zero, and the residuals."""
        samples = self._checked(X)
        blocks = slices(len(samples), _BLOCK_ROWS)
        residuals = np.empty(len(samples))

        def code(rows: slice) -> Mixes:
            mixes, residuals[rows] = self._code(samples[rows])
            return mixes.padded(mixes.sizes.max())

        parts = map_threads(code, blocks)
        shape = len(samples), max((part.supports.shape[1] for part in parts), default=1)
        codes = SparseCodes(np.zeros(shape, np.int32), np.zeros(shape, np.float32), residuals)
        for rows, part in zip(blocks, parts, strict=True):
            place = rows, slice(part.supports.shape[1])
            codes.indices[place], codes.weights[place] = part.supports, part.weights
        return codes

    def _checked(self, X: ArrayLike) -> Floats:
        samples = as_matrix(X, "samples")
        if samples.shape[1] != self.atoms.shape[1]:
            raise SettingError(
                f"The samples have {samples.shape[1]} features and the atoms {self.atoms.shape[1]}."
            )
        return samples

    def _code(self, samples: Floats) -> tuple[Mixes, Floats]:
        centred = (samples - self._centre).astype(samples.dtype, copy=False)
        norms = squared_norms(centred) / self._scale
        if not np.isfinite(norms).all():
            raise SettingError("The samples hold NaN, infinity or values too large to square.")
        products = (centred @ self._scaled[samples.dtype]).astype(np.float64, copy=False)
        mixes = room_for_codes(len(samples), self.atoms)
        residuals = code_rows(self._gram, products, norms, PRECISION[samples.dtype], *mixes)
        return mixes, residuals * self._scale


def check_atom_count(n_atoms: int) -> None:
    """Refuse a dictionary that is too large to code on."""
    if n_atoms > MOST_ATOMS:
        raise SettingError(
            f"A dictionary may have {MOST_ATOMS:,} atoms, and this one would have {n_atoms:,}: "
            "use fewer atoms a class (n_atoms)."
        )


def simplex_encode(X: ArrayLike, atoms: ArrayLike) -> Floats:
    """The convex weights (n_samples, n_atoms) that reconstruct each row of `X` best.

    The reconstruction is unique. The weights are not when the atoms are affinely dependent; a
    solution with at most n_features + 1 atoms is returned.
    """
    return SimplexCoder(atoms).encode(X)


def room_for_codes(n_samples: int, atoms: Floats) -> Mixes:
    """Empty codes, wide enough for any affinely independent choice of `atoms`."""
    return Mixes.empty(n_samples, min(len(atoms), atoms.shape[1] + 1))


def squared_norms(X: Floats) -> Floats:
    return np.einsum("ij,ij->i", X, X).astype(np.float64, copy=False)


def finite_matrix(values: ArrayLike, name: str) -> Floats:
    matrix = as_matrix(values, name)
    if not matrix.size or not np.isfinite(matrix).all():
        raise SettingError(f"The {name} may not be empty, or hold NaN or infinity.")
    return matrix


def as_matrix(values: ArrayLike, name: str) -> Floats:
    """`values` as a 2-D array: float32 if they are, and otherwise float64."""
    try:
        matrix = np.asarray(values)
        if matrix.dtype != np.float32:
            matrix = matrix.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise SettingError(f"The {name} must be a table of numbers ({error}).") from error
    if matrix.ndim != 2:
        raise SettingError(f"The {name} must have two dimensions, not shape {matrix.shape}.")
    return matrix
