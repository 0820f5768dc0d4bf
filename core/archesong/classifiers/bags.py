"""Weighted sets of vectors, and their projection to a few whitened axes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from archesong.arrays import Floats, Integers, unit_rows
from archesong.classifiers.base import set_starts
from archesong.threads import map_threads, slices

_MOST_FOR_AXES = 3000
_NOISE_THINNING = 8  # the axes should reach noise, but serve the classes
_LEAST_VARIANCE = 1e-3  # of the first axis's; lesser axes are not lifted further


class Bag(NamedTuple):
    """The vectors of one example in one view, with weights that sum to one."""

    vectors: Floats
    weights: Floats
    span: float
    """How many seconds a vector describes."""


class Stack(NamedTuple):
    """The projected vectors of several examples, one example after another."""

    vectors: Floats
    weights: Floats
    starts: Integers

    def pooled(self, values: Floats) -> Floats:
        """Each example's weighted mean of `values`, which has a row a vector."""
        return np.add.reduceat((values.T * self.weights).T, self.starts[:-1])

    def rows(self, examples: Integers) -> Integers:
        """Where the vectors of `examples` lie."""
        return np.concatenate([np.arange(*self.starts[each : each + 2]) for each in examples])

    def of(self, examples: Integers) -> "Stack":
        """A stack of only these."""
        rows, sizes = self.rows(examples), np.diff(self.starts)[examples]
        return Stack(self.vectors[rows], self.weights[rows], np.cumsum([0, *sizes]))


def principal_axes(
    bags: Sequence[Bag], noise: Sequence[Bag], n_axes: int, whitening: float, seed: int | None
) -> tuple[Floats, Floats]:
    """The mean, and the axes as columns: as they are at `whitening` 0, of equal variance at 1."""
    from sklearn.utils.extmath import randomized_svd  # only training needs it

    starts = set_starts([bag.vectors for bag in bags])
    stride = 1 + starts[-1] // _MOST_FOR_AXES
    firsts = -starts[:-1] % stride
    picked = [bag.vectors[first::stride] for bag, first in zip(bags, firsts, strict=True)]
    sample = np.vstack([*picked, *(bag.vectors[::_NOISE_THINNING] for bag in noise)])
    mean = sample.mean(axis=0)
    n_axes = min(n_axes, *sample.shape)
    _, spreads, axes = randomized_svd(sample - mean, n_axes, n_iter=1, random_state=seed)
    variances = (spreads / max(spreads[0], 1e-12)) ** 2 + _LEAST_VARIANCE
    return mean, np.ascontiguousarray(axes.T * variances ** (-whitening / 2), np.float32)


def projected(bags: Sequence[Bag], mean: Floats, axes: Floats) -> Stack:
    """The vectors on the unit sphere of the `principal_axes`."""

    def project(run: slice) -> Floats:
        return unit_rows((np.vstack([bag.vectors for bag in bags[run]]) - mean) @ axes)

    weights = [bag.weights for bag in bags]
    vectors = np.vstack(map_threads(project, slices(len(bags), 16)))
    return Stack(vectors, np.concatenate(weights), set_starts(weights))
