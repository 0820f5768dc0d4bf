"""Help in choosing the number of atoms, and in seeing where atoms lie."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.utils import check_random_state

from archesong.archetypes.coding import finite_matrix
from archesong.archetypes.estimators import ArchetypalAnalysis, Seed
from archesong.archetypes.hull import Hull
from archesong.arrays import Floats, Integers
from archesong.errors import SettingError
from archesong.progress import Progress, silent
from archesong.threads import map_threads


class Scree(NamedTuple):
    """How much of the variance each number of atoms explains."""

    counts: Integers
    explained: Floats


class Stability(NamedTuple):
    """How far the atoms move when the samples are drawn again."""

    archetypes: Floats
    """(n_atoms, n_features): fitted on all the samples."""
    resampled: Floats
    """(n_resamples, n_atoms, n_features): each refit's atoms, matched to those."""
    spread: Floats
    """(n_atoms,): each atom's root-mean-square move, over the samples' about their mean."""

    @property
    def score(self) -> float:
        """1 when no atom moves; 0 when atoms move, on average, as far as the samples spread."""
        return max(1 - float(self.spread.mean()), 0.0)


def scree(
    X: ArrayLike,
    counts: Iterable[int] = range(1, 11),
    *,
    random_state: Seed = 0,
    progress: Progress = silent,
    **settings: Any,
) -> Scree:
    """Fit each number of atoms in `counts`. `settings` are those of `ArchetypalAnalysis`."""
    counts = list(counts)
    settings["random_state"] = check_random_state(random_state).randint(2**31 - 1)

    def explained(count: int) -> float:
        return ArchetypalAnalysis(count, **settings).fit(X).explained_variance_ratio_

    shares = map_threads(explained, counts, progress, "Trying numbers of atoms")
    return Scree(np.array(counts), np.array(shares))


def bootstrap_stability(
    X: ArrayLike,
    n_archetypes: int,
    *,
    n_resamples: int = 10,
    random_state: Seed = 0,
    progress: Progress = silent,
    **settings: Any,
) -> Stability:
    """Refit on samples drawn with replacement. `settings` are those of `ArchetypalAnalysis`."""
    if n_resamples < 1:
        raise SettingError(f"n_resamples must be 1 or more, not {n_resamples!r}.")
    samples = finite_matrix(X, "samples")
    model = ArchetypalAnalysis(n_archetypes, random_state=random_state, **settings).fit(samples)

    def refit(seed: int) -> Floats:
        drawn = np.random.default_rng(seed).integers(len(samples), size=len(samples))
        other = clone(model).set_params(random_state=seed)
        atoms = other.fit(
            samples, sample_weight=np.bincount(drawn, minlength=len(samples))
        ).archetypes_
        return atoms[linear_sum_assignment(cdist(model.archetypes_, atoms, "sqeuclidean"))[1]]

    seeds = check_random_state(random_state).randint(2**31 - 1, size=n_resamples).tolist()
    resampled = np.stack(map_threads(refit, seeds, progress, "Refitting on resamples"))
    moves = np.square(resampled - model.archetypes_).sum(axis=2).mean(axis=0)
    variance = samples.var(axis=0).sum() if np.ptp(samples, axis=0).any() else 1.0
    return Stability(model.archetypes_, resampled, np.sqrt(moves / variance))


def hull_depth(X: ArrayLike, atoms: ArrayLike) -> Floats:
    """How far inside the hull of `X` each atom lies: 0 on or outside it, 1 at the samples' mean.

    It is measured along the ray from the mean through the atom, so the units of the features do
    not matter. Flat data are judged within their own line or plane. Beyond three dimensions each
    atom takes a linear program over all the samples, which is slow for large sets.
    """
    samples, points = finite_matrix(X, "samples"), finite_matrix(atoms, "atoms")
    if samples.shape[1] != points.shape[1]:
        raise SettingError("The samples and the atoms must have the same number of features.")
    if not np.ptp(samples, axis=0).any():
        return np.zeros(len(points))
    return np.clip(Hull(samples).depth(points), 0, 1)
