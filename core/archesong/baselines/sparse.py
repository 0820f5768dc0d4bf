"""Sparse codes with signs."""

import numpy as np

from archesong.archetypes import SimplexCoder
from archesong.arrays import Floats


class LassoCoder:
    """Finds the w that minimises |x - w @ atoms| while its magnitudes sum to at most `budget`.

    That set of weights is the hull of the atoms and their negatives, so this is simplex coding.
    """

    def __init__(self, atoms: Floats, budget: float) -> None:
        self.atoms, self._budget = atoms, budget
        self._coder = SimplexCoder(budget * np.vstack([atoms, -atoms]))

    def encode(self, vectors: Floats) -> Floats:
        """Shape (vectors, atoms)."""
        positive, negative = np.hsplit(self._coder.encode(vectors), 2)
        return self._budget * (positive - negative)


def class_residuals(vectors: Floats, codes: Floats, atoms: Floats, classes: list[slice]) -> Floats:
    """Shape (vectors, classes): the squared error when only one class's part of a code is kept."""
    products, norms = vectors @ atoms.T, np.einsum("ij,ij->i", vectors, vectors)

    def change(own: slice) -> Floats:
        rebuilt = codes[:, own] @ (atoms[own] @ atoms[own].T)
        return np.einsum("ij,ij->i", codes[:, own], rebuilt - 2 * products[:, own])

    return norms[:, None] + np.column_stack([change(own) for own in classes])
