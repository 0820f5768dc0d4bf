"""Convex geometry in the plane."""

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from archesong.arrays import Floats


def outline(points: Floats) -> Floats:
    """The corners of the convex hull, in order. Points on one line give its two ends."""
    try:
        return points[ConvexHull(points).vertices]
    except QhullError:
        along = points[:, np.ptp(points, axis=0).argmax()]
        return points[[along.argmin(), along.argmax()]]
