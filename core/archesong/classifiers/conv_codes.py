"""Conv-codes and min-hash: each vector is hashed by the atoms that describe it, and votes."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from archesong.archetypes import SimplexCoder, SparseCodes
from archesong.archetypes.coding import check_atom_count
from archesong.arrays import Floats, Integers
from archesong.classifiers import hashing
from archesong.classifiers.base import (
    Assessment,
    Evidence,
    SetClassifier,
    VectorSet,
    batches,
    set_starts,
)
from archesong.classifiers.dictionaries import (
    DICTIONARY_LAYOUTS,
    DICTIONARY_SETTINGS,
    Dictionaries,
    best_atoms,
    class_samples,
    class_slices,
    learn_dictionaries,
)
from archesong.classifiers.selection import squared_distances
from archesong.parts import Layout, Setting
from archesong.progress import Progress, stage
from archesong.threads import map_threads

_MOST_CLUSTERED = 1000  # k-medoids compares every pair of a class's codes
_TIE_BREAK = 1e-4  # of a vote, so that similarity decides only between equal counts


class HashingClassifier(SetClassifier):
    """Codes each vector on all classes' atoms together, and lets its effective set vote."""

    settings: ClassVar[dict[str, Setting]] = DICTIONARY_SETTINGS | {
        "set_size": Setting(int, "Atoms in an effective set.", 1, 64),
    }
    stored: ClassVar[tuple[str, ...]] = (
        *SetClassifier.stored,
        *("n_features_in_", "atoms_", "atom_classes_", "atom_origins_"),
    )

    layouts: ClassVar[dict[str, Layout]] = SetClassifier.layouts | DICTIONARY_LAYOUTS
    usual_sharpness = 8.0

    n_atoms: int
    set_size: int
    loss: str
    max_vectors: int
    random_state: int | None

    def fit_table(
        self, classes: ArrayLike, dictionaries: Dictionaries, codes_by_class: list[SparseCodes]
    ) -> Self:
        """The quick end of `fit`, from atoms and each class's training codes on all of them."""
        self.classes_, self.n_features_in_ = np.asarray(classes), dictionaries.atoms.shape[1]
        self.atoms_, self.atom_classes_, self.atom_origins_ = dictionaries
        self._coder = SimplexCoder(self.atoms_)
        self._fill_table([hashing.effective_sets(codes, self.set_size) for codes in codes_by_class])
        return self

    def effective_sets(self, vectors: Floats) -> Integers:
        """The heaviest atoms of each vector, padded with `hashing.NO_ATOM`."""
        return hashing.effective_sets(self._coder.encode_sparse(vectors), self.set_size)

    def votes(self, sets: Integers) -> Floats:
        """Shape (vectors, classes): the vote of each effective set."""
        raise NotImplementedError

    def evidence(self, example: VectorSet) -> Evidence:
        """Each vector's vote, and the atom of each class with most weight, or else the nearest."""
        (vectors,) = self._inputs([example])
        weights = self._coder.encode(vectors)
        affinity = np.where(weights > 0, weights, -squared_distances(vectors, self.atoms_))
        votes = self.votes(self.effective_sets(vectors))
        return Evidence(votes / len(vectors), best_atoms(affinity, self.atom_classes_))

    def restored(self) -> None:
        self._coder = SimplexCoder(self.atoms_)

    def _fit(
        self, sets: list[Floats], targets: Integers, groups: Integers, progress: Progress
    ) -> None:
        samples = class_samples(sets, targets, self.max_vectors)
        check_atom_count(sum(min(self.n_atoms, len(vectors)) for vectors, _ in samples))
        dictionaries = learn_dictionaries(
            samples,
            n_atoms=self.n_atoms,
            loss=self.loss,
            random_state=self.random_state,
            progress=stage(progress, 0, 0.6),
        )
        coder = SimplexCoder(dictionaries.atoms)
        codes_by_class = map_threads(
            lambda sample: coder.encode_sparse(sample[0]),
            samples,
            stage(progress, 0.6, 1),
            "Hashing the training vectors",
        )
        self.fit_table(self.classes_, dictionaries, codes_by_class)

    def _fill_table(self, sets_by_class: list[Integers]) -> None:
        raise NotImplementedError

    def _assess(self, sets: list[Floats]) -> Assessment:
        def vote_shares(run: slice) -> Floats:
            starts = set_starts(sets[run])
            votes = self.votes(self.effective_sets(np.vstack(sets[run])))
            return np.add.reduceat(votes, starts[:-1], dtype=float) / np.diff(starts)[:, None]

        scores = np.vstack(map_threads(vote_shares, batches(sets)))
        return Assessment(scores, scores.max(axis=1))


class ConvCodeClassifier(HashingClassifier):
    """Each vector's Bloom-filtered effective set votes for the class of its most similar medoid.

    From the paper "Conv-codes: audio hashing for bird species classification".

    Parameters
    ----------
    n_atoms : atoms a class
    set_size : the most atoms in an effective set
    n_bits : the length of a conv-code
    n_medoids : hash-table entries a class
    loss : "squared" or "huber"
    max_vectors : a class is learnt from at most so many of its vectors
    """

    settings: ClassVar[dict[str, Setting]] = HashingClassifier.settings | {
        "n_bits": Setting(int, "Bits in a conv-code.", 8, 8192),
        "n_medoids": Setting(int, "Hash-table entries a class.", 1, 200),
    }
    stored: ClassVar[tuple[str, ...]] = (
        *HashingClassifier.stored,
        *("bloom_positions_", "medoids_", "medoid_classes_"),
    )
    layouts: ClassVar[dict[str, Layout]] = HashingClassifier.layouts | {
        "bloom_positions_": Layout("iu", ("atoms", "hashes")),
        "medoids_": Layout("u", ("medoids", "words")),
        "medoid_classes_": Layout("iu", ("medoids",), indexes="classes"),
    }

    def __init__(
        self,
        n_atoms: int = 25,
        *,
        set_size: int = 4,
        n_bits: int = 1024,
        n_medoids: int = 10,
        loss: str = "squared",
        max_vectors: int = 5000,
        random_state: int | None = 0,
    ) -> None:
        self.n_atoms, self.set_size = n_atoms, set_size
        self.n_bits, self.n_medoids = n_bits, n_medoids
        self.loss, self.max_vectors, self.random_state = loss, max_vectors, random_state

    def conv_codes(self, sets: Integers) -> Integers:
        """The packed Bloom filter of each effective set."""
        return hashing.conv_codes(sets, self._masks)

    def votes(self, sets: Integers) -> Floats:
        """Classes that tie share the vote. A code that shares no bit with any medoid abstains."""
        similarity = hashing.jaccard(self.conv_codes(sets), self.medoids_)
        firsts = [own.start for own in class_slices(self.medoid_classes_)]
        best = np.maximum.reduceat(similarity, firsts, axis=1)
        winners = (best == best.max(axis=1, keepdims=True)) & (best > 0)
        return winners / np.maximum(winners.sum(axis=1, keepdims=True), 1) + _TIE_BREAK * best

    def restored(self) -> None:
        super().restored()
        self._masks = hashing.bloom_masks(self.bloom_positions_, self.n_bits)
        if self.medoids_.shape[1] != self._masks.shape[1]:
            raise ValueError("its medoids are not as long as its codes")

    def _fill_table(self, sets_by_class: list[Integers]) -> None:
        self.bloom_positions_ = bloom = hashing.bloom_positions(len(self.atoms_), self.n_bits)
        self._masks = hashing.bloom_masks(bloom, self.n_bits)

        def medoids_of(sets: Integers) -> Integers:
            codes = self.conv_codes(sets[:: -(-len(sets) // _MOST_CLUSTERED)])
            return codes[hashing.k_medoids(hashing.jaccard(codes, codes), self.n_medoids)]

        medoids = map_threads(medoids_of, sets_by_class)
        self.medoids_ = np.vstack(medoids)
        self.medoid_classes_ = np.repeat(np.arange(len(medoids)), list(map(len, medoids)))


class MinHashClassifier(HashingClassifier):
    """Each vector votes through one look-up: the min-hash of its effective set addresses a table.

    A slot holds the class that most training vectors with that min-hash had, or else the class of
    its own atom. The parameters are those of `ConvCodeClassifier`.
    """

    stored: ClassVar[tuple[str, ...]] = (*HashingClassifier.stored, "ranks_", "table_")
    layouts: ClassVar[dict[str, Layout]] = HashingClassifier.layouts | {
        "ranks_": Layout("iu", ("atoms",), indexes="atoms"),
        "table_": Layout("iu", ("atoms",), indexes="classes"),
    }

    def __init__(
        self,
        n_atoms: int = 25,
        *,
        set_size: int = 4,
        loss: str = "squared",
        max_vectors: int = 5000,
        random_state: int | None = 0,
    ) -> None:
        self.n_atoms, self.set_size = n_atoms, set_size
        self.loss, self.max_vectors, self.random_state = loss, max_vectors, random_state

    def min_hashes(self, sets: Integers) -> Integers:
        """The first member of each effective set, under the model's permutation of the atoms."""
        return hashing.min_hashes(sets, self.ranks_)

    def votes(self, sets: Integers) -> Floats:
        return np.eye(len(self.classes_))[self.table_[self.min_hashes(sets)]]

    def _fill_table(self, sets_by_class: list[Integers]) -> None:
        n_atoms = len(self.atoms_)
        self.ranks_ = np.random.default_rng(self.random_state).permutation(n_atoms)
        counts = np.column_stack(
            [np.bincount(self.min_hashes(sets), minlength=n_atoms) for sets in sets_by_class]
        )
        own_class = np.eye(len(sets_by_class))[self.atom_classes_]
        self.table_ = (counts + own_class / 2).argmax(axis=1)
