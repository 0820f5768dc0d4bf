"""Conv-codes and min-hash, one step at a time, on examples that they did not learn from."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from archesong.archetypes import SimplexCoder, SparseCodes
from archesong.arrays import Floats, Integers
from archesong.classifiers import ConvCodeClassifier, MinHashClassifier, hashing
from archesong.classifiers.base import folds_by_group, set_starts
from archesong.classifiers.conv_codes import HashingClassifier
from archesong.classifiers.dictionaries import Dictionaries, class_samples, learn_dictionaries
from archesong.datasets import Dataset, split_units
from archesong.errors import ArchesongError
from archesong.lessons.labelled_sets import evenly
from archesong.lessons.sound_sample import SoundSample, describe_examples, sample_examples
from archesong.model.sounds import SoundStore
from archesong.model.training import fit_front_end
from archesong.progress import Progress, silent, stage
from archesong.sound.front_ends import SuperFrameFrontEnd

Hashing = TypeVar("Hashing", bound=HashingClassifier)

MOST_TRAINING_FRAMES = 400
"""Of each class."""

_COMPARED_FRAMES = 400


class CodedFrame(NamedTuple):
    """The steps that both methods share."""

    vector: Floats
    weights: Floats
    """Its convex weight on every atom of every class."""
    members: Integers
    """Its effective set, heaviest first."""


class BloomTrace(NamedTuple):
    """From an effective set to a vote, by conv-code."""

    positions: Integers
    """Shape (members, 2): the bit that each hash function gives each member."""
    bits: Integers
    similarities: Floats
    """The Jaccard similarity to each medoid."""
    medoid_bits: Integers
    """Those of the most similar medoid."""
    winners: Integers
    """The classes that share the vote; none if the code has no bit in common with any medoid."""


class MinHashTrace(NamedTuple):
    """From an effective set to a vote, by min-hash."""

    ranks: Integers
    """Each member's place in the shuffled order of the atoms."""
    first: int
    """The member that comes first."""
    winner: int


class Outcome(NamedTuple):
    """How one table does on the held-out examples. All are shares, from 0 to 1."""

    examples_right: float
    frames_right: float
    collisions: float
    """Among pairs of frames with no atom in common, those whose codes share a bit."""


class Sweep(NamedTuple):
    """Outcomes by set size and, for conv-codes, by length of code."""

    conv_codes: dict[int, dict[int, Outcome]]
    min_hash: dict[int, Outcome]


@dataclass(frozen=True, eq=False)
class HashLesson:
    """Atoms and convex weights: the slow part, which no set size or code length changes."""

    sample: SoundSample
    held_out: Integers
    """The examples of `sample` that neither the front end nor the atoms have seen."""
    whole_recordings: bool
    """False if the dataset has too few recordings to hold any out, so that only calls are."""
    dictionaries: Dictionaries
    training_codes: list[SparseCodes]

    def table(self, classifier: Hashing) -> Hashing:
        """Fit an unfitted classifier's hash table on these atoms."""
        classes = self.sample.frames.classes
        return classifier.fit_table(classes, self.dictionaries, self.training_codes)

    def coded(self, frame: int, classifier: HashingClassifier) -> CodedFrame:
        vectors = self.sample.frames.vectors[[frame]]
        (members,) = classifier.effective_sets(vectors)
        weights = self._coder.encode(vectors)[0]
        return CodedFrame(vectors[0], weights, members[members != hashing.NO_ATOM])

    def votes(self, example: int, classifier: HashingClassifier) -> Floats:
        """Shape (frames, classes): each frame's vote."""
        return classifier.votes(classifier.effective_sets(self.sample.frames.sets[example]))

    def clearest(self, classifier: HashingClassifier) -> dict[int, int]:
        """The held-out examples, those with most right votes first, each with a typical frame.

        It is the one of middling firmness among the frames that vote right, if any does.
        """
        frames = self.sample.frames
        right = {n: self.votes(n, classifier)[:, frames.targets[n]] for n in self.held_out.tolist()}
        order = sorted(right, key=lambda number: -right[number].mean())
        return {
            number: int(
                np.argsort(-right[number], kind="stable")[np.sum(right[number] > 0.75) // 2]
            )
            for number in order
        }

    def super_frame(self, frame: int) -> Floats:
        """Shape (bins, spectra): a frame as it was before the random projection."""
        front_end = copy(self.sample.front_end)
        assert isinstance(front_end, SuperFrameFrontEnd)
        front_end.projection_ = np.eye(len(front_end.projection_), dtype=np.float32)
        (view,) = front_end.transform(self.sample.heard(self.sample.frames.owners[frame])).values()
        spectra = view.vectors[np.abs(view.times - self.sample.times[frame]).argmin()]
        return spectra.reshape(front_end.context, -1).T

    def outcome(self, classifier: HashingClassifier) -> Outcome:
        frames = self.sample.frames
        starts = set_starts([frames.sets[number] for number in self.held_out])
        sets = hashing.effective_sets(self._held_out_codes, classifier.set_size)
        votes, truth = classifier.votes(sets), frames.targets[self.held_out]
        right = votes[np.arange(len(votes)), np.repeat(truth, np.diff(starts))]
        return Outcome(
            float(np.mean(np.add.reduceat(votes, starts[:-1]).argmax(axis=1) == truth)),
            float(right.mean()),
            _collisions(classifier, sets) if isinstance(classifier, ConvCodeClassifier) else 0.0,
        )

    @cached_property
    def _coder(self) -> SimplexCoder:
        return SimplexCoder(self.dictionaries.atoms)

    @cached_property
    def _held_out_codes(self) -> SparseCodes:
        sets = self.sample.frames.sets
        return self._coder.encode_sparse(np.vstack([sets[number] for number in self.held_out]))


def hash_lesson(dataset: Dataset, seed: int = 0, progress: Progress = silent) -> HashLesson:
    """Learn the paper's atoms from about two thirds of a sample of `dataset`."""
    examples = sample_examples(dataset).examples
    labels = np.array([example.label for example in examples])
    by_recording = next(folds_by_group(labels, split_units(examples), 3), None)
    fold = by_recording or next(folds_by_group(labels, np.arange(len(labels)), 3), None)
    unseen = {examples[number] for number in fold[1]} if fold else set()

    unfitted, store = SuperFrameFrontEnd(random_state=seed), SoundStore()
    seen = [example for example in examples if example not in unseen]
    front_end = fit_front_end(unfitted, seen, store, stage(progress, 0, 0.2))
    sample = describe_examples(dataset, examples, front_end, store, stage(progress, 0.2, 0.5))
    frames, held = sample.frames, np.array([example in unseen for example in sample.examples])
    # Unreadable recordings may have left a class nothing else to learn from.
    held &= np.isin(frames.targets, frames.targets[~held])
    if not held.any():
        raise ArchesongError(
            "This lesson follows an example that was kept out of training, "
            "so some class needs at least two."
        )
    training = [frames.sets[number] for number in np.flatnonzero(~held)]
    by_class = class_samples(training, frames.targets[~held], MOST_TRAINING_FRAMES)
    dictionaries = learn_dictionaries(
        by_class,
        n_atoms=ConvCodeClassifier().n_atoms,
        random_state=seed,
        progress=stage(progress, 0.5, 0.9),
    )
    coder = SimplexCoder(dictionaries.atoms)
    codes = [coder.encode_sparse(vectors) for vectors, _ in by_class]
    return HashLesson(sample, np.flatnonzero(held), by_recording is not None, dictionaries, codes)


def bloom_trace(classifier: ConvCodeClassifier, members: Integers) -> BloomTrace:
    code = classifier.conv_codes(members[None])
    (similarities,) = hashing.jaccard(code, classifier.medoids_)
    return BloomTrace(
        classifier.bloom_positions_[members],
        hashing.unpack(code, classifier.n_bits)[0],
        similarities,
        hashing.unpack(classifier.medoids_[similarities.argmax()], classifier.n_bits),
        winners(classifier.votes(members[None])[0]),
    )


def min_hash_trace(classifier: MinHashClassifier, members: Integers) -> MinHashTrace:
    (first,) = classifier.min_hashes(members[None])
    return MinHashTrace(classifier.ranks_[members], int(first), int(classifier.table_[first]))


def winners(vote: Floats) -> Integers:
    """The classes that one frame's vote goes to. What the others get only breaks ties."""
    return np.flatnonzero(vote > vote.max() / 2)


def sweep(
    lesson: HashLesson,
    set_sizes: Sequence[int],
    lengths: Sequence[int],
    seed: int = 0,
    progress: Progress = silent,
) -> Sweep:
    """A new table on the same atoms for every set size and length of code."""
    result = Sweep({}, {})
    for done, size in enumerate(set_sizes):
        progress(done / len(set_sizes), f"Hashing sets of {size}")
        result.conv_codes[size] = {
            n_bits: lesson.outcome(lesson.table(ConvCodeClassifier(set_size=size, n_bits=n_bits)))
            for n_bits in lengths
        }
        min_hash = lesson.table(MinHashClassifier(set_size=size, random_state=seed))
        result.min_hash[size] = lesson.outcome(min_hash)
    return result


def _collisions(classifier: ConvCodeClassifier, sets: Integers) -> float:
    sets = evenly(sets, _COMPARED_FRAMES)
    # The last column takes the padding.
    holds = np.zeros((len(sets), len(classifier.atoms_) + 1), np.float32)
    np.put_along_axis(holds, sets, 1, axis=1)
    unrelated = holds[:, :-1] @ holds[:, :-1].T == 0
    codes = classifier.conv_codes(sets)
    return float((hashing.jaccard(codes, codes)[unrelated] > 0).sum() / max(unrelated.sum(), 1))
