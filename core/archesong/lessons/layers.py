"""Where the atoms of deep dictionaries lie, and what they are made of."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from archesong.archetypes import DeepArchetypalAnalysis
from archesong.archetypes.diagnostics import hull_depth
from archesong.arrays import Floats
from archesong.errors import SettingError
from archesong.lessons.archetype_fits import MAX_ATOMS
from archesong.lessons.archetype_weights import Mix

MAX_LAYERS = 9
INSIDE = 0.1
"""The depth from which an atom counts as inside the cloud."""
DIMENSIONS = (2, 3, 5, 10, 30, 100, 390)


class Layers(NamedTuple):
    """Layers and atoms are counted from 0."""

    dictionaries: list[Floats]
    mixings: list[Floats]
    """For each layer after the first, its atoms as mixes of the layer above's."""
    depths: list[Floats]
    """Each atom's `hull_depth`."""

    def mix(self, layer: int, atom: int, of: int) -> Mix:
        """An atom as a mix of the atoms of the earlier layer `of`."""
        weights = self.mixings[layer - 1][atom]
        for mixing in reversed(self.mixings[of : layer - 1]):
            weights = weights @ mixing
        return Mix(self.dictionaries[layer][atom], self.dictionaries[of], weights)

    def most_mixed(self, layer: int) -> int:
        """The atom of `layer` that is least like any one atom of the layer above."""
        return int(self.mixings[layer - 1].max(axis=1).argmin())

    def shifts(self) -> Floats:
        """For each layer after the first, its atoms' mean distance to the nearest one above."""
        pairs = zip(self.dictionaries[1:], self.dictionaries, strict=False)
        distances = (np.linalg.norm(new[:, None] - old, axis=2) for new, old in pairs)
        return np.array([distance.min(axis=1).mean() for distance in distances])


def fit_layers(
    points: Floats, sizes: Sequence[int], seed: int = 0, init: str = "k-means++"
) -> Layers:
    model = DeepArchetypalAnalysis(sizes, init=init, random_state=seed).fit(points)
    depths = hull_depth(points, np.vstack(model.dictionaries_))
    by_layer = np.split(depths, np.cumsum(sizes)[:-1])
    return Layers(model.dictionaries_, model.mixing_weights_, by_layer)


def fit_cases(points: Floats, n_atoms: int, seed: int = 0) -> dict[str, Layers]:
    """Two stacks of three layers whose atoms stay near the hull, and two whose atoms leave it."""
    few = max(n_atoms // 5, 1)
    between = (n_atoms + few) // 2
    cases = {
        "Few atoms": ([few] * 3, "k-means++"),
        "Far start": ([n_atoms] * 3, "furthest-sum"),
        "Widening": ([few, between, n_atoms], "k-means++"),
        "Narrowing": ([n_atoms, between, few], "k-means++"),
    }
    return {
        f"{title}: {'–'.join(map(str, sizes))}": fit_layers(points, sizes, seed, init)
        for title, (sizes, init) in cases.items()
    }


def largest_weights(sizes: Sequence[int], n_samples: int = 400, seed: int = 0) -> dict[int, Floats]:
    """For Gaussian samples in each of `DIMENSIONS`, each last atom's largest first-layer weight.

    At 1 the deep atom is a copy of an archetype.
    """
    largest = {}
    for dimensions in DIMENSIONS:
        samples = np.random.default_rng(seed).normal(size=(n_samples, dimensions))
        model = DeepArchetypalAnalysis(sizes, random_state=seed).fit(samples)
        weights = np.eye(sizes[0])
        for mixing in model.mixing_weights_:
            weights = mixing @ weights
        largest[dimensions] = weights.max(axis=1)
    return largest


def read_atom(text: str) -> tuple[int, int]:
    """The layer and the atom that a link writes `layer-atom`, counting from 1."""
    found = re.fullmatch(r"([1-9])-([1-9][0-9]?)", text)
    if found and int(found[2]) <= MAX_ATOMS:
        return int(found[1]) - 1, int(found[2]) - 1
    raise SettingError(f"an atom is written layer-number, from 1-1 to {MAX_LAYERS}-{MAX_ATOMS}")
