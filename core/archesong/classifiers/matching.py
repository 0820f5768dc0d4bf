"""The intermediate matching kernel (equations 3 and 13 of the DAA-IMK paper).

    K(m, n) = mean over atoms j of exp(-delta * |x_m^j - x_n^j|^2)

where x_m^j is the vector that atom j selects from set m. The paper's sum is this times the number
of atoms; the mean keeps an SVM's C independent of that number.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numba
import numpy as np

from archesong.arrays import Floats, Integers
from archesong.classifiers.base import set_starts
from archesong.classifiers.selection import squared_distances
from archesong.progress import Progress, silent
from archesong.threads import map_threads, slices

_SETS_AT_ONCE = 256
_VECTORS_AT_ONCE = 1024
_GATHER_COST = 30  # copying one vector costs about as much as this many products with it


@dataclass(frozen=True)
class LocalVectors:
    """The vectors that the atoms selected from some sets, each stored once however often chosen."""

    vectors: Floats
    """Set after set."""
    starts: Integers
    """Where each set begins in `vectors`, and where the last one ends."""
    chosen: Integers
    """Shape (sets, atoms): the row that each atom selected, counted from its set's start."""

    @classmethod
    def gather(cls, sets: Sequence[Floats], selected: Integers) -> Self:
        """Keep of each set only what `selected` (sets, atoms) points to."""
        kept, chosen = [], np.empty(selected.shape, np.int32)
        for number, vectors in enumerate(sets):
            rows, chosen[number] = np.unique(selected[number], return_inverse=True)
            kept.append(vectors[rows])
        return cls(np.vstack(kept, dtype=np.float32), set_starts(kept), chosen)

    def __len__(self) -> int:
        return len(self.chosen)

    def __getitem__(self, sets: slice) -> "LocalVectors":
        starts = self.starts[sets.start : sets.stop + 1]
        vectors = self.vectors[starts[0] : starts[-1]]
        return LocalVectors(vectors, starts - starts[0], self.chosen[sets])

    @property
    def rows(self) -> Integers:
        """Shape (sets, atoms): the row of `vectors` that each atom selected."""
        return self.chosen + self.starts[:-1, None]

    def mean_squared_distance(self) -> float:
        """Between two sets' local vectors of the same atom, over an even sample of the atoms."""
        rows = self.rows[:, :: 1 + self.chosen.shape[1] // 128]
        return float(np.mean([2 * self.vectors[atom].var(axis=0).sum() for atom in rows.T]))


def matching_kernel(
    left: LocalVectors, right: LocalVectors, delta: float, progress: Progress = silent
) -> Floats:
    """The kernel between every set of `left` and every set of `right`."""
    kernel = np.zeros((len(left), len(right)))
    symmetric = left is right

    def fill(block: tuple[slice, slice]) -> None:
        rows, columns = block
        kernel[rows, columns] = _kernel_block(left[rows], right[columns], delta)
        if symmetric and rows != columns:
            kernel[columns, rows] = kernel[rows, columns].T

    blocks = [
        (rows, columns)
        for rows in slices(len(left), _SETS_AT_ONCE)
        for columns in slices(len(right), _SETS_AT_ONCE)
        if not symmetric or rows.start <= columns.start
    ]
    map_threads(fill, blocks, progress, "Comparing examples")
    return kernel


def base_kernels(one: LocalVectors, others: LocalVectors, delta: float) -> Floats:
    """Shape (others, atoms): the terms whose mean is the kernel between one set and each other."""
    return np.vstack(
        [
            _gaussian(one.vectors, others[run].vectors, delta)[one.chosen[0], others[run].rows]
            for run in _runs(others)
        ]
    )


def _kernel_block(left: LocalVectors, right: LocalVectors, delta: float) -> Floats:
    """Long sets have more pairs of vectors than there are atoms; short ones have fewer."""
    n_atoms = left.chosen.shape[1]
    kernel = np.zeros((len(left), len(right)))
    cost_by_atom = n_atoms * (kernel.size + _GATHER_COST * (len(left) + len(right)))
    if cost_by_atom < len(left.vectors) * len(right.vectors):
        for left_rows, right_rows in zip(left.rows.T, right.rows.T, strict=True):
            kernel += _gaussian(left.vectors[left_rows], right.vectors[right_rows], delta)
    else:
        for rows in _runs(left):
            for columns in _runs(right):
                one, other = left[rows], right[columns]
                pairs = _gaussian(one.vectors, other.vectors, delta)
                kernel[rows, columns] = _sum_over_atoms(
                    pairs, one.starts, one.chosen, other.starts, other.chosen
                )
    return kernel / n_atoms


def _runs(local: LocalVectors) -> list[slice]:
    return slices(len(local), max(_VECTORS_AT_ONCE * len(local) // len(local.vectors), 1))


def _gaussian(left: Floats, right: Floats, delta: float) -> Floats:
    distances = squared_distances(left, right)
    distances *= -delta
    return np.exp(distances, out=distances)


@numba.njit(nogil=True, cache=True, fastmath=True)
def _sum_over_atoms(
    pairs: Floats,
    left_starts: Integers,
    left_chosen: Integers,
    right_starts: Integers,
    right_chosen: Integers,
) -> Floats:
    sums = np.empty((len(left_chosen), len(right_chosen)))
    for m in range(len(left_chosen)):
        for n in range(len(right_chosen)):
            own = pairs[left_starts[m] :, right_starts[n] :]
            total = 0.0
            for atom in range(left_chosen.shape[1]):
                total += own[np.uint32(left_chosen[m, atom]), np.uint32(right_chosen[n, atom])]
            sums[m, n] = total
    return sums
