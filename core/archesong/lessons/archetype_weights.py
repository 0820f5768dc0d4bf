"""One point as a mix of atoms."""

from typing import NamedTuple

import numpy as np

from archesong.archetypes import simplex_encode
from archesong.arrays import Floats

# A weight or a distance under this is rounding error.
NEGLIGIBLE = 1e-6


class Mix(NamedTuple):
    point: Floats
    atoms: Floats
    weights: Floats

    @property
    def projection(self) -> Floats:
        return self.weights @ self.atoms

    @property
    def residual(self) -> float:
        return float(np.linalg.norm(self.point - self.projection))

    @property
    def used(self) -> list[int]:
        return np.flatnonzero(self.weights > NEGLIGIBLE).tolist()

    def blended(self, other: "Mix", share: float) -> "Mix":
        return self._replace(weights=(1 - share) * self.weights + share * other.weights)


def mix_of(point: Floats, atoms: Floats) -> Mix:
    """The convex weights that bring `atoms` nearest to `point`, a vector."""
    return Mix(point, atoms, simplex_encode([point], atoms)[0])


def rival_of(mix: Mix) -> Mix | None:
    """Other weights with the same projection, or None if those of `mix` are the only ones.

    The atoms of a code are affinely independent, so if there are other weights, some do without
    one of those atoms. Of such rivals, the most different is returned.
    """
    rivals = []
    for atom in mix.used if len(mix.atoms) > 1 else []:
        without = mix_of(mix.projection, np.delete(mix.atoms, atom, axis=0))
        if without.residual < NEGLIGIBLE:
            rivals.append(mix._replace(weights=np.insert(without.weights, atom, 0)))
    return max(rivals, key=lambda rival: np.abs(rival.weights - mix.weights).sum(), default=None)
