"""Archetypes of points in the plane, and what they are compared with."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.cluster import KMeans

from archesong.archetypes import ArchetypalAnalysis, SimplexCoder
from archesong.archetypes.diagnostics import Stability, bootstrap_stability, scree
from archesong.archetypes.estimators import LOSSES
from archesong.archetypes.starts import STARTS
from archesong.arrays import Booleans, Floats, Integers
from archesong.lessons.plane import outline
from archesong.threads import map_threads

MAX_ATOMS = 30
MOST_COUNTED = 8


class Fit(NamedTuple):
    """Atoms are numbered clockwise, so that a small edit leaves each its number."""

    history: Floats
    """(steps + 1, n_atoms, 2): the atoms at the start and after each step."""
    losses: Floats
    explained: float

    @property
    def atoms(self) -> Floats:
        return self.history[-1]

    @property
    def loss(self) -> float:
        return float(self.losses[-1])


class CountChoice(NamedTuple):
    """For each number of atoms, the share of the variance that it explains, and its stability."""

    counts: Integers
    explained: Floats
    stabilities: list[Stability]


def fit_plane(points: Floats, n_atoms: int, seed: int = 0, **settings: Any) -> Fit:
    """`settings` are those of `ArchetypalAnalysis`."""
    model = ArchetypalAnalysis(n_atoms, keep_history=True, random_state=seed, **settings)
    model.fit(points)
    assert model.archetype_history_ is not None
    across, up = (model.archetypes_ - points.mean(axis=0)).T
    # From seven o'clock, where none of the ready sets has a corner.
    order = np.argsort((np.arctan2(across, up) + 2.8) % (2 * np.pi), kind="stable")
    history = model.archetype_history_[:, order]
    return Fit(history, model.loss_history_, model.explained_variance_ratio_)


def reconstructed(points: Floats, atoms: Floats) -> Floats:
    """The nearest mix of the atoms to each point."""
    return SimplexCoder(atoms).encode(points) @ atoms


def squared_loss(points: Floats, atoms: Floats) -> float:
    return float(np.square(points - reconstructed(points, atoms)).sum())


def cluster_centres(points: Floats, count: int, seed: int = 0) -> Floats:
    """The k-means centres; never more than there are distinct points."""
    count = min(count, len(np.unique(points, axis=0)))
    return KMeans(count, random_state=seed).fit(points).cluster_centers_


def fits_by_start(points: Floats, n_atoms: int, seed: int = 0) -> dict[str, list[Fit]]:
    """Three fits from each kind of start, with `seed` and the two after it."""
    return {
        start: [fit_plane(points, n_atoms, seed + run, init=start) for run in range(3)]
        for start in STARTS
    }


def fits_by_loss(points: Floats, n_atoms: int, seed: int = 0) -> dict[str, Fit]:
    """The best of three fits under each loss, so that luck is not taken for its effect."""
    return {loss: fit_plane(points, n_atoms, seed, loss=loss, n_init=3) for loss in LOSSES}


def furthest_point(points: Floats) -> int:
    return int(np.square(points - np.median(points, axis=0)).sum(axis=1).argmax())


def capture(points: Floats, atoms: Floats) -> float:
    """How far the polytope reaches for the `furthest_point`.

    0 if it comes no closer than the other points do, and 1 if it holds that point.
    """
    furthest = furthest_point(points)
    outlier, others = points[[furthest]], np.delete(points, furthest, axis=0)
    if not len(others) or (gap := squared_loss(outlier, outline(others))) < 1e-12:
        return 1.0
    return max(1 - float(np.sqrt(squared_loss(outlier, atoms) / gap)), 0.0)


def spare_atoms(atoms: Floats) -> Booleans:
    """Which atoms can be taken away, all together, without changing the polytope."""
    needed = np.ones(len(atoms), bool)
    # Rounding alone can make a corner of an atom on an edge, so the test is one of distance.
    tolerance = np.square(1e-5 * np.ptp(atoms, axis=0).max())
    for atom in range(len(atoms)):
        needed[atom] = False
        needed[atom] = not needed.any() or squared_loss(atoms[[atom]], atoms[needed]) > tolerance
    return ~needed


def moved_inside(atoms: Floats, which: Booleans, share: float) -> Floats:
    """`atoms`, with some moved `share` of the way to the middle of the others."""
    return atoms + share * which[:, None] * (atoms[~which].mean(axis=0) - atoms)


def choose_count(samples: Floats, most: int = MOST_COUNTED, seed: int = 0) -> CountChoice:
    """Try from one atom to `most`, each on ten resamples too. Any number of features will do."""
    counts = range(1, most + 1)
    stabilities = map_threads(lambda n: bootstrap_stability(samples, n, random_state=seed), counts)
    return CountChoice(*scree(samples, counts, random_state=seed), stabilities)
