"""Seeded sets of points, most of them awkward for an active-set solver."""

import numpy as np

KINDS = ("normal", "skewed", "duplicates", "near-duplicates", "constant", "flat", "thin", "grid")


def cloud(kind, n_points, n_features, seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(n_points, n_features))
    repeated = points[random.integers(max(n_points // 3, 1), size=n_points)]
    rank = max(n_features // 2, 1)
    return {
        "normal": points,
        "skewed": np.exp(points),
        "duplicates": repeated,
        "near-duplicates": repeated + 1e-7 * points,
        "constant": np.full_like(points, 0.7),
        "flat": points[:, :rank] @ random.normal(size=(rank, n_features)),
        "thin": points * np.geomspace(1, 1e-3, n_features),
        "grid": points.round(),
    }[kind]
