"""A t-SNE map of frames, and two ways of putting atoms on it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA

from archesong.archetypes import SimplexCoder
from archesong.archetypes.diagnostics import hull_depth
from archesong.arrays import Floats, Integers
from archesong.classifiers.selection import squared_distances
from archesong.errors import ArchesongError
from archesong.lessons.class_atoms import ClassAtoms, class_layers
from archesong.lessons.labelled_sets import LabelledSets, evenly
from archesong.progress import Progress, silent
from archesong.threads import single_threaded_blas, slices

MOST_FRAMES = 2400
FEWEST_FRAMES = 8

_COMPONENTS = 50
_EARLY_STEPS, _STEPS, _STEPS_A_REPORT = 125, 275, 25
_NEIGHBOURS_THAT_PLACE = 3


@dataclass(frozen=True, eq=False)
class SoundMap:
    """Some frames, and where t-SNE put them."""

    frames: LabelledSets
    rows: Integers
    """The frames that are on the map, in rising order."""
    positions: Floats
    """Shape (rows, 2)."""

    @property
    def vectors(self) -> Floats:
        return self.frames.vectors[self.rows]

    @property
    def targets(self) -> Integers:
        return self.frames.vector_targets[self.rows]

    def place(self, vectors: Floats) -> Floats:
        """Where other vectors belong: at the median of the mapped frames that are most like them.

        t-SNE is not a function of the features, so this is the best that can be said.
        """
        distances = squared_distances(vectors.astype(np.float32), self.vectors)
        nearest = np.argpartition(distances, _NEIGHBOURS_THAT_PLACE, axis=1)
        return np.median(self.positions[nearest[:, :_NEIGHBOURS_THAT_PLACE]], axis=1)

    def locate(self, rows: Integers) -> Floats:
        """The positions of any frames: their own if they are on the map, and else placed."""
        places = np.minimum(np.searchsorted(self.rows, rows), len(self.rows) - 1)
        mapped = (self.rows[places] == rows)[:, None]
        return np.where(mapped, self.positions[places], self.place(self.frames.vectors[rows]))


class Neighbours(NamedTuple):
    """Shares of the mapped frames, by what their nearest neighbour on the map is."""

    same_example: float
    same_class_elsewhere: float
    """Of the same class, once the frame's own example is left out."""


@dataclass(frozen=True, eq=False)
class MappedAtoms:
    """One layer's atoms, as vectors of features and as points of the map."""

    mixes: ClassAtoms
    """Its atoms are features, and its weights are on the mapped frames."""
    positions: Floats

    def explained(self, sound_map: SoundMap, target: int) -> float:
        """The share of a class's variance, in features, that mixes of its atoms reproduce."""
        own = sound_map.vectors[sound_map.targets == target]
        residuals = SimplexCoder(self.mixes.dictionaries[target]).encode_sparse(own).residuals
        total = float(own.var(axis=0).sum())
        return 1 - float(residuals.mean()) / total if total > 0 else 1.0

    def depths(self, sound_map: SoundMap, target: int) -> Floats:
        """How far inside its class's outline on the map each atom of the class lies, 0 to 1."""
        own = sound_map.positions[sound_map.targets == target]
        return hull_depth(own, self.positions[self.mixes.classes == target])


def map_frames(
    frames: LabelledSets, perplexity: float = 30, seed: int = 0, progress: Progress = silent
) -> SoundMap:
    """t-SNE of at most `MOST_FRAMES` frames, as many of each class."""
    progress(0, "Finding each frame's neighbours")
    from openTSNE import TSNE  # slow to load

    quota, targets = MOST_FRAMES // len(frames.classes), frames.vector_targets
    by_class = [evenly(np.flatnonzero(targets == each), quota) for each in np.unique(targets)]
    rows = np.sort(np.concatenate(by_class))
    vectors = frames.vectors[rows]
    if len(np.unique(vectors, axis=0)) < FEWEST_FRAMES:
        raise ArchesongError(f"A map needs at least {FEWEST_FRAMES} different frames of sound.")
    steps = iter(range(_STEPS_A_REPORT, _EARLY_STEPS + _STEPS + 1, _STEPS_A_REPORT))

    def report(*_: object) -> None:
        progress(next(steps) / (_EARLY_STEPS + _STEPS), "Laying out the map")

    with single_threaded_blas:
        components = PCA(min(_COMPONENTS, *vectors.shape), random_state=seed)
        embedding = TSNE(
            perplexity=min(perplexity, (len(rows) - 1) / 3),
            early_exaggeration_iter=_EARLY_STEPS,
            n_iter=_STEPS,
            theta=0.8,
            neighbors="exact",
            callbacks=report,
            callbacks_every_iters=_STEPS_A_REPORT,
            random_state=seed,
        ).fit(components.fit_transform(vectors).astype(np.float64))
    return SoundMap(frames, rows, np.array(embedding))


def neighbours(sound_map: SoundMap) -> Neighbours:
    """Whether the map's islands are classes, or merely recordings."""
    owners, targets = sound_map.frames.owners[sound_map.rows], sound_map.targets
    nearest, elsewhere = np.empty((2, len(owners)), int)
    for run in slices(len(owners), 512):
        distances = squared_distances(sound_map.positions[run], sound_map.positions)
        np.fill_diagonal(distances[:, run], np.inf)
        nearest[run] = distances.argmin(axis=1)
        distances[owners[run, None] == owners] = np.inf
        elsewhere[run] = distances.argmin(axis=1)
    return Neighbours(
        float(np.mean(owners[nearest] == owners)), float(np.mean(targets[elsewhere] == targets))
    )


def atoms_in_features(
    sound_map: SoundMap, n_atoms: int, depth: int, seed: int = 0
) -> list[MappedAtoms]:
    """Each layer fitted on the features, as a classifier fits it, and then placed on the map."""
    layers = class_layers(sound_map.vectors, sound_map.targets, n_atoms, depth, seed)
    return [MappedAtoms(layer, sound_map.place(layer.atoms)) for layer in layers]


def atoms_on_map(sound_map: SoundMap, n_atoms: int, depth: int, seed: int = 0) -> list[MappedAtoms]:
    """Each layer fitted on the two coordinates of the map, as in the DAA-IMK paper's Fig. 4.

    An atom's features are the same mix of the same frames.
    """
    layers = class_layers(sound_map.positions, sound_map.targets, n_atoms, depth, seed)
    vectors = sound_map.vectors
    return [
        MappedAtoms(ClassAtoms(layer.weights @ vectors, layer.classes, layer.weights), layer.atoms)
        for layer in layers
    ]
