"""Synthetic sets of points in the plane, and a reader's edits to them.

Every set lies roughly within the square from -1 to 1.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from archesong.arrays import Floats, Integers
from archesong.errors import SettingError

MAX_POINTS = 2_000
MAX_EDITS = 200
MAX_COORDINATE = 10
TRIANGLE = np.array([[-0.95, -0.7], [0.95, -0.55], [-0.1, 0.9]])
"""The corners that the triangle mixture is made from."""

Edits = Mapping[int, tuple[float, float] | None]
"""The new place of each edited point, or None if it is removed. Added points have ids below 0."""

_Drawn = tuple[Floats, Integers]


class PointSet(NamedTuple):
    points: Floats
    """(n, 2)."""
    classes: Integers
    """(n,): the cluster or moon that each point was drawn from; 0 in the other sets."""
    ids: Integers
    """(n,): what edits know each point by."""

    @classmethod
    def of(cls, points: Floats, classes: Integers | None = None) -> "PointSet":
        ids = np.arange(len(points))
        return cls(np.array(points, float), np.zeros_like(ids) if classes is None else classes, ids)

    def edited(self, edits: Edits) -> "PointSet":
        """The set after `edits`. An added point joins the class of the nearest original one."""
        added = sorted((id_ for id_ in edits if id_ < 0), reverse=True)
        ids = np.concatenate([self.ids, np.array(added, int)])
        points = np.vstack([self.points, np.zeros((len(added), 2))])
        for id_, place in edits.items():
            points[ids == id_] = place or np.nan
        offsets = points[len(self.ids) :, None] - self.points
        classes = np.append(self.classes, self.classes[np.square(offsets).sum(axis=2).argmin(1)])
        kept = ~np.isnan(points[:, 0])
        if not kept.any():
            raise SettingError("The edits remove every point. Reset brings them back.")
        return PointSet(points[kept], classes[kept], ids[kept])


def _one_class(points: Floats) -> _Drawn:
    return points, np.zeros(len(points), int)


def _on_circle(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _triangle(n: int, rng: np.random.Generator) -> _Drawn:
    return _one_class(rng.dirichlet([0.9] * 3, n) @ TRIANGLE + rng.normal(0, 0.02, (n, 2)))


def _uniform(n: int, rng: np.random.Generator) -> _Drawn:
    return _one_class(rng.uniform(-0.9, 0.9, (n, 2)))


def _gaussian(n: int, rng: np.random.Generator) -> _Drawn:
    return _one_class(rng.normal(0, 0.32, (n, 2)))


def _clusters(n: int, rng: np.random.Generator) -> _Drawn:
    classes = np.arange(n) % 3
    return 0.68 * TRIANGLE[classes] + rng.normal(0, 0.14, (n, 2)), classes


def _ring(n: int, rng: np.random.Generator) -> _Drawn:
    return _one_class(_on_circle(rng.uniform(0, 2 * np.pi, n)) * rng.normal(0.8, 0.06, (n, 1)))


def _moons(n: int, rng: np.random.Generator) -> _Drawn:
    classes = np.arange(n) % 2
    upper = 0.66 * _on_circle(rng.uniform(0, np.pi, n)) - (0.33, 0.14)
    return upper * (1 - 2 * classes[:, None]) + rng.normal(0, 0.05, (n, 2)), classes


def _outliers(n: int, rng: np.random.Generator) -> _Drawn:
    points = 0.55 * _triangle(n, rng)[0] - (0.45, 0.45)
    points[-1] = 1.0, 0.9
    return _one_class(points)


def _line(n: int, rng: np.random.Generator) -> _Drawn:
    return _one_class(rng.uniform(-1, 1, (n, 1)) * (1, 0.5))


_SETS: dict[str, tuple[str, Callable[[int, np.random.Generator], _Drawn]]] = {
    "triangle": ("Triangle mixture", _triangle),
    "uniform": ("Uniform", _uniform),
    "gaussian": ("Gaussian", _gaussian),
    "clusters": ("Clusters", _clusters),
    "ring": ("Ring", _ring),
    "moons": ("Moons", _moons),
    "outliers": ("With an outlier", _outliers),
    "line": ("On a line", _line),
}
SET_TITLES = {name: title for name, (title, _) in _SETS.items()}


def point_set(name: str, n_points: int = 300, seed: int = 0) -> PointSet:
    """A set from `SET_TITLES`."""
    if name not in _SETS:
        raise SettingError(f"The set must be one of {', '.join(_SETS)}, not {name!r}.")
    if not 1 <= n_points <= MAX_POINTS:
        raise SettingError(f"A set has from 1 to {MAX_POINTS:,} points, not {n_points:,}.")
    return PointSet.of(*_SETS[name][1](n_points, np.random.default_rng(seed)))


def read_place(text: str) -> tuple[float, float]:
    """The point that is written `x_y`."""
    try:
        x, y = map(float, text.split("_"))
    except ValueError:
        x = y = np.nan
    if not (abs(x) <= MAX_COORDINATE and abs(y) <= MAX_COORDINATE):
        raise SettingError(
            f"a point is written x_y, each from -{MAX_COORDINATE} to {MAX_COORDINATE}"
        )
    return x, y


def read_edits(text: str) -> Edits:
    """Edits as a link holds them: `id_x_y` places a point, `id` removes it, `~` joins edits."""
    if text.count("~") >= MAX_EDITS:
        raise SettingError(f"a link holds at most {MAX_EDITS} edited points")
    edits: dict[int, tuple[float, float] | None] = {}
    for edit in filter(None, text.split("~")):
        id_, _, place = edit.partition("_")
        if not (id_.removeprefix("-").isdecimal() and len(id_) < 7):
            raise SettingError("an edit is written id_x_y")
        edits[int(id_)] = read_place(place) if place else None
    return edits
