"""Standardising the features of sets of vectors."""

from collections.abc import Sequence

import numpy as np

from archesong.arrays import Floats


def mean_and_scale(sets: Sequence[Floats], each_feature: bool = True) -> tuple[Floats, Floats]:
    """Each feature's mean over all the vectors, and its own spread or that of all features."""
    count = sum(map(len, sets))
    mean = sum(vectors.sum(axis=0, dtype=float) for vectors in sets) / count
    variance = np.asarray(sum(((vectors - mean) ** 2).sum(axis=0) for vectors in sets) / count)
    spread = np.sqrt(variance if each_feature else np.full_like(variance, variance.mean()))
    scale = np.where(spread > 1e-6 * np.abs(mean), spread, 1)
    return np.asarray(mean, np.float32), scale.astype(np.float32)
