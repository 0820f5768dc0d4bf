"""One archetypal dictionary a class."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from archesong import archetypes
from archesong.arrays import Floats, Integers
from archesong.classifiers.base import set_starts
from archesong.parts import Layout, Setting
from archesong.progress import Progress, silent
from archesong.sharing import shared_stage
from archesong.threads import map_threads

DICTIONARY_LAYOUTS = {
    "atoms_": Layout("f", ("atoms", "features")),
    "atom_classes_": Layout("iu", ("atoms",), indexes="classes"),
    "atom_origins_": Layout("iu", ("atoms", 2)),
}
DICTIONARY_SETTINGS = {
    "n_atoms": Setting(int, "Atoms a class.", 1, 512),
    "loss": Setting(
        str, "Huber weakens the pull of outlying vectors.", choices=("squared", "huber")
    ),
    "max_vectors": Setting(int, "Most vectors of a class that its atoms learn from.", 1, 1_000_000),
}


class Dictionaries(NamedTuple):
    """The atoms of all classes, class after class."""

    atoms: Floats
    classes: Integers
    """The class of each atom."""
    origins: Integers
    """Shape (atoms, 2): the example, and its vector, that weigh most in each atom."""


def class_samples(
    sets: Sequence[Floats], targets: Integers, max_vectors: int
) -> list[tuple[Floats, Integers]]:
    """For each class, at most `max_vectors` of its vectors, and the (example, vector) of each."""
    samples = []
    for target in range(targets.max() + 1):
        examples = np.flatnonzero(targets == target)
        starts = set_starts([sets[example] for example in examples.tolist()])
        rows = np.linspace(0, starts[-1] - 1, min(starts[-1], max_vectors)).round().astype(int)
        owner = np.searchsorted(starts, rows, side="right") - 1
        places = np.column_stack([examples[owner], rows - starts[owner]])
        samples.append((np.array([sets[example][row] for example, row in places]), places))
    return samples


@shared_stage
def learn_dictionaries(
    samples: Sequence[tuple[Floats, Integers]],
    *,
    n_atoms: int,
    depth: int = 1,
    loss: str = "squared",
    random_state: int | None = None,
    progress: Progress = silent,
) -> Dictionaries:
    """The atoms of layer `depth` for each of `class_samples`; never more atoms than vectors."""

    def learn(sample: tuple[Floats, Integers]) -> tuple[Floats, Integers]:
        vectors, places = sample
        layers = (min(n_atoms, len(vectors)),) * depth
        analysis = archetypes.DeepArchetypalAnalysis(layers, loss=loss, random_state=random_state)
        analysis.fit(vectors)
        heaviest = np.asarray(analysis.archetype_weights_[-1].argmax(axis=1)).ravel()
        return analysis.dictionaries_[-1], places[heaviest]

    atoms, origins = zip(*map_threads(learn, samples, progress, "Finding archetypes"), strict=True)
    classes = np.repeat(np.arange(len(atoms)), [len(dictionary) for dictionary in atoms])
    return Dictionaries(np.vstack(atoms).astype(np.float32), classes, np.vstack(origins))


def class_slices(atom_classes: Integers) -> list[slice]:
    """Where each class's atoms lie among all of them."""
    ends = np.cumsum(np.bincount(atom_classes)).tolist()
    return [slice(*bounds) for bounds in zip([0, *ends], ends, strict=False)]


def best_atoms(affinity: Floats, atom_classes: Integers) -> Integers:
    """For each row of `affinity` (vectors, atoms), the highest atom of each class."""
    return np.column_stack(
        [own.start + affinity[:, own].argmax(axis=1) for own in class_slices(atom_classes)]
    )
