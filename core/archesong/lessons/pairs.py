"""The matching kernel taken apart: virtual vectors, the pairs that they choose, and their sum."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from archesong.arrays import Floats, Integers
from archesong.classifiers.dictionaries import class_slices
from archesong.classifiers.matching import LocalVectors, base_kernels, matching_kernel
from archesong.classifiers.selection import Selector
from archesong.lessons.archetype_fits import cluster_centres
from archesong.lessons.class_atoms import class_layers
from archesong.lessons.labelled_sets import LabelledSets
from archesong.lessons.point_sets import point_set

CENTRES = 0
"""The "layer" whose virtual vectors are cluster centres, as in the classical kernel."""

SHAPES = {"clouds": "Two clouds", "moons": "Moons", "ring": "Core and ring"}
SETS_A_CLASS = 10


class Pairs(NamedTuple):
    """What each virtual vector chose from two sets. A row a virtual vector."""

    first: Integers
    """Rows of the sets' `vectors`."""
    second: Integers
    kernels: Floats
    """The base kernel of each pair. Their mean is the matching kernel of the two sets."""


class Contrast(NamedTuple):
    """The mean kernel between different sets."""

    same_class: float
    """NaN where no class has two sets."""
    other_class: float


class Matching:
    """Virtual vectors, class after class, and the vector nearest to each in every set.

    Attributes
    ----------
    selected : shape (sets, virtual vectors), rows of the sets' `vectors`
    """

    def __init__(self, sets: LabelledSets, dictionaries: Sequence[Floats]) -> None:
        self.sets, self.dictionaries, self.virtual = sets, dictionaries, np.vstack(dictionaries)
        self.virtual_classes = np.repeat(range(len(dictionaries)), list(map(len, dictionaries)))
        selected = Selector(dictionaries, "nearest").select(sets.sets)
        self.selected: Integers = selected + sets.starts[:-1, None]
        self.local = LocalVectors.gather(sets.sets, selected)
        self._scale = max(self.local.mean_squared_distance(), 1e-12)

    def applied_to(self, sets: LabelledSets) -> "Matching":
        """The same virtual vectors and the same base kernel, on other sets."""
        matching = Matching(sets, self.dictionaries)
        matching._scale = self._scale
        return matching

    def delta(self, width: float) -> float:
        """The base kernel's factor at the `width` setting of `IMKClassifier`."""
        return width / self._scale

    def pairs(self, first: int, second: int, width: float) -> Pairs:
        one, other = (self.local[number : number + 1] for number in (first, second))
        (kernels,) = base_kernels(one, other, self.delta(width))
        return Pairs(self.selected[first], self.selected[second], kernels)

    def gram(self, width: float) -> Floats:
        """The kernel between every two sets."""
        return matching_kernel(self.local, self.local, self.delta(width))

    def outwardness(self) -> float:
        """Where the chosen vectors lie in their class: near 0 at its middle, near 1 at its edge.

        It is the share of the class's vectors that are nearer to its mean, averaged over the
        choices that a class's virtual vectors made from that class's sets.
        """
        shares = []
        for target, own in enumerate(class_slices(self.virtual_classes)):
            members = self.sets.vectors[self.sets.vector_targets == target]
            chosen = self.sets.vectors[self.selected[self.sets.targets == target, own].ravel()]
            everyone, theirs = (
                np.linalg.norm(each - members.mean(axis=0), axis=1) for each in (members, chosen)
            )
            shares.append(np.searchsorted(np.sort(everyone), theirs) / len(everyone))
        return float(np.concatenate(shares).mean())


def plane_sets(shape: str, set_size: int = 15, seed: int = 0) -> LabelledSets:
    """Synthetic sets of points of two classes. `shape` is in `SHAPES`."""
    n_points = SETS_A_CLASS * set_size
    # Drawing in the tails keeps a stray point from shrinking the rest of the picture.
    cloud, other = np.tanh(1.3 * point_set("gaussian", 2 * n_points, seed).points).reshape(2, -1, 2)
    moons = point_set("moons", 2 * n_points, seed)
    first, second = {
        "clouds": (cloud * (0.7, 1) - (0.5, 0), other * (0.7, 1) + (0.5, 0)),
        "moons": (moons.points[moons.classes == 0], moons.points[moons.classes == 1]),
        "ring": (0.6 * cloud, point_set("ring", n_points, seed).points),
    }[shape]
    labels = ["class 1"] * SETS_A_CLASS + ["class 2"] * SETS_A_CLASS
    return LabelledSets.stack(np.split(np.vstack([first, second]), len(labels)), labels)


def match(sets: LabelledSets, n_atoms: int, layer: int, seed: int = 0) -> Matching:
    """Learn `n_atoms` virtual vectors a class, at `layer` or as `CENTRES`, and let them select."""
    targets = sets.vector_targets
    if layer == CENTRES:
        dictionaries = [
            cluster_centres(sets.vectors[targets == target], n_atoms, seed)
            for target in range(len(sets.classes))
        ]
    else:
        dictionaries = class_layers(sets.vectors, targets, n_atoms, layer, seed)[-1].dictionaries
    return Matching(sets, dictionaries)


def contrast(gram: Floats, targets: Integers) -> Contrast:
    """How much more alike a Gram matrix finds sets of one class than sets of two."""
    same = targets[:, None] == targets
    siblings = gram[same & ~np.eye(len(gram), dtype=bool)]
    return Contrast(float(siblings.mean()) if len(siblings) else np.nan, float(gram[~same].mean()))
