"""The convex hull of samples: putting atoms on it, and measuring how far inside they lie."""

import numpy as np
from scipy.optimize import linear_sum_assignment, linprog
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from archesong.archetypes.mixes import Mixes
from archesong.arrays import Floats

# With more dimensions a hull has too many facets to list.
MAX_FACET_DIMENSIONS = 3
# A direction in which the samples spread less than this, against the widest, is rounding error.
_FLAT = 1e-6


class Hull:
    """The hull within the line, plane or space that the samples span. They may not all be equal."""

    def __init__(self, X: Floats) -> None:
        self._centre = X.mean(axis=0, dtype=np.float64)
        _, spreads, axes = np.linalg.svd(X - self._centre, full_matrices=False)
        spanned = spreads > _FLAT * spreads[0]
        # In these coordinates the cloud is round, which keeps a thin one well conditioned.
        self._whitening = axes[spanned].T / spreads[spanned] * np.sqrt(len(X))
        self._points = self._whitened(X)
        # Each facet has its corners, and bounds the hull by normal . x <= offset.
        if spanned.sum() == 1:
            line = self._points[:, 0]
            self._corners = np.array([[line.argmin()], [line.argmax()]])
            self._normals = np.array([[-1.0], [1.0]])
            self._offsets = np.array([-line.min(), line.max()])
        elif spanned.sum() <= MAX_FACET_DIMENSIONS:
            hull = ConvexHull(self._points)
            self._corners = hull.simplices
            self._normals, self._offsets = hull.equations[:, :-1], -hull.equations[:, -1]

    def depth(self, atoms: Floats) -> Floats:
        """The share of the way from the hull to the samples' mean at which each atom lies."""
        inner = self._whitened(atoms)
        if inner.shape[1] <= MAX_FACET_DIMENSIONS:
            return 1 - (inner @ self._normals.T / self._offsets).max(axis=1)
        # The least total weight with which the centred samples add up to the centred atom.
        costs = np.ones(len(self._points))
        return 1 - np.array([linprog(costs, A_eq=self._points.T, b_eq=atom).fun for atom in inner])

    def push_out(self, atoms: Floats) -> Mixes:
        """Each atom moved straight away from the atoms' mean until it meets a facet.

        Where there are atoms enough, the nearest then take the vertices, which leaves no loss.
        The new polytope contains the old one, so no sample is reconstructed worse.
        """
        inner = self._whitened(atoms)
        # A hair towards the samples' mean keeps the origin of the rays off the boundary.
        origin = inner.mean(axis=0) * (1 - 1e-6)
        rays = inner - origin
        rays[~rays.any(axis=1), 0] = 1
        nearness = rays @ self._normals.T / (self._offsets - self._normals @ origin)
        atom, facet = np.nonzero(nearness >= (1 - 1e-9) * nearness.max(axis=1, keepdims=True))
        # The triangles of one flat face tie. The ray meets the one that needs no negative weight.
        inverses = np.linalg.pinv(self._points[self._corners[facet]] - origin)
        shares = np.einsum("td,tdc->tc", rays[atom], inverses)
        order = np.lexsort((-shares.min(axis=1) / np.abs(shares).sum(axis=1), atom))
        met = order[atom.searchsorted(np.arange(len(atoms)))]
        weights = np.maximum(shares[met], 0)
        mixes = Mixes(
            self._corners[facet[met]].astype(np.int32),
            weights / weights.sum(axis=1, keepdims=True),
            np.full(len(atoms), weights.shape[1], np.int32),
        )
        if len(vertices := np.unique(self._corners)) <= len(atoms):
            distances = cdist(self._points[vertices], mixes.of(self._points), "sqeuclidean")
            takers = linear_sum_assignment(distances)[1]
            mixes.supports[takers, 0], mixes.sizes[takers] = vertices, 1
            mixes.weights[takers] = np.eye(weights.shape[1])[0]
        return mixes

    def _whitened(self, X: Floats) -> Floats:
        return (X - self._centre) @ self._whitening
