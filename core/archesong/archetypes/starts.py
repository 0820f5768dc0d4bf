"""Ways to choose the samples on which the atoms start."""

from collections.abc import Callable

import numpy as np

from archesong.archetypes.coding import squared_norms
from archesong.arrays import Floats, Integers

Start = Callable[[Floats, Floats, int, np.random.Generator], Integers]
"""From samples, their weights and a smaller number of atoms, to that many distinct rows."""

_TRIALS = 4


def _squared_distances(X: Floats, norms: Floats, rows: int | Integers) -> Floats:
    return np.maximum(norms + norms[rows, None] - 2 * (X[rows] @ X.T), 0)


def _random(X: Floats, weights: Floats, n_atoms: int, rng: np.random.Generator) -> Integers:
    return rng.choice(len(X), n_atoms, replace=False, p=weights / weights.sum())


def _kmeans_plus_plus(
    X: Floats, weights: Floats, n_atoms: int, rng: np.random.Generator
) -> Integers:
    """Greedy k-means++: of a few samples drawn far from the atoms so far, the most useful."""
    # Every draw reads all the samples, and a few for each atom spread the atoms as well.
    pool: Integers = np.arange(len(X))
    if len(X) > (pool_size := max(600, 8 * n_atoms)):
        pool = _random(X, weights, pool_size, rng)
        X, weights = X[pool], np.ones(pool_size)
    norms, nearest = squared_norms(X).astype(X.dtype), np.full(len(X), np.inf, X.dtype)
    chosen = np.empty(n_atoms, np.intp)
    odds, weights = weights, weights / weights.max()
    for atom, draws in enumerate(rng.random((n_atoms, _TRIALS))):
        bounds = odds.cumsum()
        trials = bounds.searchsorted((1 - draws) * bounds[-1])
        outcomes = np.minimum(nearest, _squared_distances(X, norms, trials))
        best = (outcomes @ weights).argmin()
        chosen[atom], nearest = trials[best], outcomes[best]
        weights[trials[best]] = 0
        odds = weights * (nearest + 1e-30)  # Equal samples are drawn once nothing else is left.
    return pool[chosen]


def _furthest_sum(X: Floats, weights: Floats, n_atoms: int, rng: np.random.Generator) -> Integers:
    """Each choice has the greatest summed distance from the others (Mørup and Hansen, 2012)."""
    norms = squared_norms(X)
    # A random sample only serves to find the first extreme one.
    row = int(_squared_distances(X, norms, int(rng.integers(len(X)))).argmax())
    summed, chosen = np.zeros(len(X)), np.empty(n_atoms, np.intp)
    for atom in range(n_atoms):
        chosen[atom] = row
        summed += np.sqrt(_squared_distances(X, norms, row))
        summed[row] = -np.inf
        row = int(summed.argmax())
    return chosen


STARTS: dict[str, Start] = {
    "k-means++": _kmeans_plus_plus,
    "furthest-sum": _furthest_sum,
    "random": _random,
}
