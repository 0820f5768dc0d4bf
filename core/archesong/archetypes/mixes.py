"""Sparse convex mixes, in the form that the kernels update in place."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from archesong.arrays import Floats, Integers

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Mixes(NamedTuple):
    """One mix a row: of atoms for a sample, or of samples for an atom.

    Only the first `sizes[i]` entries of row `i` mean anything.
    """

    supports: Integers
    weights: Floats
    sizes: Integers

    @classmethod
    def empty(cls, n_rows: int, width: int) -> "Mixes":
        shape = n_rows, width
        return cls(np.empty(shape, np.int32), np.empty(shape), np.zeros(n_rows, np.int32))

    @classmethod
    def of_single(cls, indices: Integers) -> "Mixes":
        """Mixes that put all their weight on one index each."""
        n_rows = len(indices)
        supports = indices.astype(np.int32)[:, None]
        return cls(supports, np.ones((n_rows, 1)), np.ones(n_rows, np.int32))

    def rows(self, rows: slice) -> "Mixes":
        return Mixes(self.supports[rows], self.weights[rows], self.sizes[rows])

    def padded(self, width: int) -> "Mixes":
        """A copy that is `width` wide, with zeros after each mix."""
        shape, used = (len(self.sizes), width), min(width, self.supports.shape[1])
        copy = Mixes(np.zeros(shape, np.int32), np.zeros(shape), self.sizes.copy())
        filled = np.arange(used) < self.sizes[:, None]
        np.copyto(copy.supports[:, :used], self.supports[:, :used], where=filled)
        np.copyto(copy.weights[:, :used], self.weights[:, :used], where=filled)
        return copy

    def of(self, points: Floats) -> Floats:
        """The mixed points."""
        supports, weights, _ = self.padded(self.supports.shape[1])
        return np.einsum("mc,mcd->md", weights, points[supports])

    def to_csr(self, columns: Integers, n_columns: int) -> "csr_array":
        """A sparse matrix in which index `i` has become column `columns[i]`."""
        from scipy.sparse import csr_array

        filled = np.arange(self.supports.shape[1]) < self.sizes[:, None]
        entries = self.weights[filled], (np.nonzero(filled)[0], columns[self.supports[filled]])
        matrix = csr_array(entries, shape=(len(self.sizes), n_columns))
        matrix.eliminate_zeros()
        return matrix
