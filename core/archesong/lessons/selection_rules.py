"""The two rules by which an atom selects a vector, side by side."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from archesong.arrays import Floats, Integers
from archesong.classifiers.base import set_starts
from archesong.classifiers.selection import SELECTIONS, Selector, select_by
from archesong.datasets import Dataset
from archesong.errors import ArchesongError, Cancelled
from archesong.evaluation import Candidate, Protocol, evaluate
from archesong.evaluation.metrics import Interval
from archesong.lessons.class_atoms import class_layers
from archesong.lessons.labelled_sets import LabelledSets, evenly
from archesong.lessons.sound_sample import MOST_FRAMES_AN_EXAMPLE, sample_examples
from archesong.progress import Progress, silent

MOST_COMPARED_SETS = 24

_FOLDS = 4


class Choices(NamedTuple):
    """What the atoms of one dictionary make of one set."""

    nearest: Integers
    """The vector that each atom selects by distance."""
    simplex: Integers
    """The vector that each atom selects by convex weight."""
    distances: Floats
    """Shape (vectors, atoms)."""
    weights: Floats
    """Shape (vectors, atoms)."""

    @property
    def differ(self) -> NDArray[np.bool_]:
        return self.nearest != self.simplex


class Race(NamedTuple):
    """Both rules in the same classifier, on the same folds. A value a fold, by rule."""

    accuracy: dict[str, list[float]]
    seconds: dict[str, list[float]]
    """To train on the fold and classify what it holds out."""
    lead: Interval
    """The accuracy of the simplex rule minus that of the nearest rule."""
    n_examples: int


class Agreement(NamedTuple):
    """How often the rules select the same vector. Tables have shape (layers, atom counts)."""

    counts: tuple[int, ...]
    same: Floats
    overlapping: Floats | None
    """For frames of sound: the share where the two selections overlap in time, or are the same."""
    unweighted: Floats
    """The share of selections where no vector gave the atom any weight, so the nearest stood in."""
    chance: float
    """How often two choices at random would agree."""
    n_sets: int


def choices(atoms: Floats, vectors: Floats) -> Choices:
    nearest, simplex = (Selector([atoms], selection) for selection in SELECTIONS)
    vectors = vectors.astype(np.float32)
    return Choices(
        nearest.select([vectors])[0],
        simplex.select([vectors])[0],
        np.sqrt(nearest.distances(vectors)),
        simplex.weights(vectors),
    )


def score_fields(
    atoms: Floats, atom: int, corners: Floats, columns: int = 160
) -> tuple[Floats, Floats]:
    """The distance to `atom`, and its weight, on a grid between two corners. Rows rise with y."""
    cell = np.ptp(corners[:, 0]) / columns
    x, y = (np.arange(low + cell / 2, high, cell) for low, high in corners.T)
    grid, selector = (
        np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2),
        Selector([atoms], "simplex"),
    )
    distance, weight = np.sqrt(selector.distances(grid)[:, atom]), selector.weights(grid)[:, atom]
    return distance.reshape(len(y), len(x)), weight.reshape(len(y), len(x))


def agreement(
    sets: LabelledSets,
    counts: Sequence[int] = (2, 3, 4, 8, 16, 32),
    depth: int = 3,
    seed: int = 0,
    progress: Progress = silent,
    *,
    places: Floats | None = None,
) -> Agreement:
    """Every class's atoms select from up to `MOST_COMPARED_SETS` sets, by both rules.

    `places` gives the time of each vector, in lengths of a frame.
    """
    numbers = evenly(np.arange(len(sets)), MOST_COMPARED_SETS)
    compared, firsts = [sets.sets[number] for number in numbers], sets.starts[numbers, None]
    vectors, starts = np.vstack(compared), set_starts(compared)
    same, overlapping, unweighted = np.empty((3, depth, len(counts)))
    for column, count in enumerate(counts):
        layers = class_layers(sets.vectors, sets.vector_targets, count, depth, seed)
        for row, layer in enumerate(layers):
            done = sum(counts[:column]) + count * row / depth
            progress(done / sum(counts), f"Selecting with {count} atoms a class")
            simplex = Selector(layer.dictionaries, "simplex")
            weights, distances = simplex.weights(vectors), simplex.distances(vectors)
            closest = select_by(np.zeros_like(weights), distances, starts)
            picks = select_by(weights, distances, starts)
            same[row, column] = np.mean(closest == picks)
            if places is not None:
                apart = np.abs(places[firsts + closest] - places[firsts + picks])
                overlapping[row, column] = np.mean(apart < 1)
            given = np.take_along_axis(weights, starts[:-1, None] + picks, axis=0)
            unweighted[row, column] = np.mean(given == 0)
    chance = float(np.mean(1 / np.diff(starts)))
    overlaps = None if places is None else overlapping
    return Agreement(tuple(counts), same, overlaps, unweighted, chance, len(compared))


def race(
    dataset: Dataset,
    n_atoms: int,
    depth: int,
    split: str = "grouped",
    seed: int = 0,
    progress: Progress = silent,
) -> Race:
    """Evaluate the matching kernel with each rule, on the lessons' sample of a dataset."""
    shared = {"n_atoms": n_atoms, "depth": depth, "max_frames": MOST_FRAMES_AN_EXAMPLE}
    evaluation = evaluate(
        sample_examples(dataset),
        [Candidate("aa-imk", settings=shared | {"selection": s}, name=s) for s in SELECTIONS],
        protocol=Protocol(split, n_folds=_FOLDS, beside_grouped=False),
        seed=seed,
        progress=progress,
    )
    if evaluation.cancelled:
        raise Cancelled("Cancelled.")
    for rule, cause in evaluation.failures.items():
        raise ArchesongError(f"The {rule} rule could not be tested: {cause}")
    outcomes = evaluation.methods.items()
    return Race(
        {rule: list(outcome.by_fold("accuracy").values()) for rule, outcome in outcomes},
        {
            rule: [run.train_seconds + run.classify_seconds for run in outcome.runs]
            for rule, outcome in outcomes
        },
        evaluation.difference("simplex", "nearest"),
        len(evaluation.plan.dataset.examples),
    )
