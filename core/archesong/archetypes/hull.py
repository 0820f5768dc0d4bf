"""The convex hull of samples in up to three dimensions."""

import numpy as np
from scipy.spatial import ConvexHull

from archesong.archetypes.mixes import Mixes
from archesong.arrays import Floats

MAX_HULL_FEATURES = 3
# A direction in which the samples spread less than this, against the widest, is rounding error.
_FLAT = 1e-6


class Hull:
    """The hull within the line, plane or space that the samples span. They may not all be equal."""

    def __init__(self, X: Floats) -> None:
        self._centre = X.mean(axis=0, dtype=np.float64)
        points, spreads, axes = np.linalg.svd(X - self._centre, full_matrices=False)
        spanned = spreads > _FLAT * spreads[0]
        # In these coordinates the cloud is round, which keeps a thin one well conditioned.
        self._to_points = axes[spanned].T / spreads[spanned]
        self._points = points[:, spanned]
        if spanned.sum() == 1:
            line = self._points[:, 0]
            self._facets = np.array([[line.argmin()], [line.argmax()]])
        else:
            self._facets = ConvexHull(self._points).simplices

    def push_out(self, atoms: Floats) -> Mixes:
        """Each atom moved straight away from the atoms' mean until it meets the hull.

        The new polytope contains the old one, so no sample is reconstructed worse.
        """
        inner = (atoms - self._centre) @ self._to_points
        # A hair towards the samples' mean keeps the origin of the rays off the boundary.
        origin = inner.mean(axis=0) * (1 - 1e-7)
        rays = inner - origin
        rays[~rays.any(axis=1), 0] = 1
        # A ray leaves by the facet whose corners, seen from the origin, mix to it with no
        # negative weight. Distances could not tell apart the triangles of one flat face.
        corners = self._points[self._facets] - origin
        shares = np.einsum("ad,fdc->afc", rays, np.linalg.pinv(corners))
        facets = (shares.min(axis=2) / (np.abs(shares).sum(axis=2) + 1e-300)).argmax(axis=1)
        weights = np.maximum(shares[np.arange(len(atoms)), facets], 0)
        return Mixes(
            self._facets[facets].astype(np.int32),
            weights / weights.sum(axis=1, keepdims=True),
            np.full(len(atoms), weights.shape[1], np.int32),
        )
