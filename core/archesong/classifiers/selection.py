"""Which vector of a set each virtual vector selects (equations 8 to 12 of the DAA-IMK paper)."""

from collections.abc import Sequence

import numba
import numpy as np

from archesong.archetypes import SimplexCoder
from archesong.arrays import Floats, Integers
from archesong.classifiers.base import batches, set_starts
from archesong.progress import Progress, silent
from archesong.threads import map_threads

SELECTIONS = ("nearest", "simplex")


class Selector:
    """Selects one local vector for each atom of some dictionaries.

    `nearest` takes the vector closest to the atom. `simplex` codes every vector on each dictionary
    separately and takes the vector that gives the atom most weight; where none gives it any, or
    several give it the same, the nearest of them.
    """

    def __init__(self, dictionaries: Sequence[Floats], selection: str) -> None:
        self._atoms = np.vstack(dictionaries).astype(np.float32)
        self._coders = [SimplexCoder(atoms) for atoms in dictionaries if selection == "simplex"]

    def select(self, sets: Sequence[Floats], progress: Progress = silent) -> Integers:
        """Shape (sets, atoms): the index of the selected vector within each set."""
        chosen = map_threads(
            lambda run: self._select_batch(sets[run]), batches(sets), progress, "Selecting vectors"
        )
        return np.vstack(chosen)

    def distances(self, vectors: Floats) -> Floats:
        """Shape (vectors, atoms): squared Euclidean distances."""
        return squared_distances(vectors.astype(np.float32, copy=False), self._atoms)

    def weights(self, vectors: Floats) -> Floats:
        """Shape (vectors, atoms): convex weights on each dictionary; all zero for `nearest`."""
        if not self._coders:
            return np.zeros((len(vectors), len(self._atoms)), np.float32)
        return np.hstack([coder.encode(vectors) for coder in self._coders], dtype=np.float32)

    def _select_batch(self, sets: Sequence[Floats]) -> Integers:
        vectors = np.vstack(sets)
        return select_by(self.weights(vectors), self.distances(vectors), set_starts(sets))


def squared_distances(left: Floats, right: Floats) -> Floats:
    """Between the rows of two matrices, in their own precision."""
    distances = left @ right.T
    distances *= -2
    distances += np.einsum("ij,ij->i", left, left)[:, None]
    distances += np.einsum("ij,ij->i", right, right)
    return np.maximum(distances, 0, out=distances)


@numba.njit(nogil=True, cache=True)
def select_by(weights: Floats, distances: Floats, starts: Integers) -> Integers:
    """For each set (rows `starts[i]` to `starts[i + 1]`) and column, the heaviest, nearest row."""
    n_sets, n_atoms = len(starts) - 1, weights.shape[1]
    chosen = np.zeros((n_sets, n_atoms), np.int32)
    for number in range(n_sets):
        first = starts[number]
        heaviest, nearest = weights[first].copy(), distances[first].copy()
        for row in range(first + 1, starts[number + 1]):
            for atom in range(n_atoms):
                weight, distance = weights[row, atom], distances[row, atom]
                if weight > heaviest[atom] or (
                    weight == heaviest[atom] and distance < nearest[atom]
                ):
                    heaviest[atom], nearest[atom] = weight, distance
                    chosen[number, atom] = row - first
    return chosen
