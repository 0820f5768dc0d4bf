"""Each class's atoms at every layer, with the vectors that make them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import block_diag, csr_array

from archesong.archetypes import DeepArchetypalAnalysis
from archesong.arrays import Floats, Integers
from archesong.classifiers.dictionaries import class_slices
from archesong.progress import Progress, silent
from archesong.threads import map_threads


@dataclass(frozen=True, eq=False)
class ClassAtoms:
    """One layer's atoms, class after class."""

    atoms: Floats
    classes: Integers
    """The class of each atom."""
    weights: csr_array
    """Shape (atoms, vectors): each atom as a convex mix of the vectors."""

    @property
    def dictionaries(self) -> list[Floats]:
        return [self.atoms[own] for own in class_slices(self.classes)]

    def ingredients(self, atom: int) -> tuple[Integers, Floats]:
        """The vectors that make an atom, and their weights, heaviest first."""
        weights = self.weights[[atom]].toarray()[0]
        rows = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights > 0)]
        return rows, weights[rows]


def class_layers(
    vectors: Floats,
    targets: Integers,
    n_atoms: int,
    depth: int,
    seed: int = 0,
    progress: Progress = silent,
) -> list[ClassAtoms]:
    """Layers 1 to `depth` of the dictionaries that `IMKClassifier` learns from these vectors."""
    members = [np.flatnonzero(targets == target) for target in range(targets.max() + 1)]

    def fit(rows: Integers) -> DeepArchetypalAnalysis:
        layers = (min(n_atoms, len(rows)),) * depth
        return DeepArchetypalAnalysis(layers, random_state=seed).fit(vectors[rows])

    fits = map_threads(fit, members, progress, "Finding archetypes")
    classes = np.repeat(np.arange(len(fits)), [len(each.archetypes_) for each in fits])
    given_order = np.argsort(np.concatenate(members))
    return [
        ClassAtoms(
            np.vstack([each.dictionaries_[layer] for each in fits]),
            classes,
            csr_array(block_diag([each.archetype_weights_[layer] for each in fits]))[
                :, given_order
            ],
        )
        for layer in range(depth)
    ]
