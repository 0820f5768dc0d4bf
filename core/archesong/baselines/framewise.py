"""Methods that classify each vector alone, and then count or average."""

from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array
from sklearn.neural_network import MLPClassifier

from archesong.archetypes import SimplexCoder
from archesong.arrays import Floats, Integers, unit_rows
from archesong.baselines.base import (
    N_ATOMS,
    Baseline,
    balanced_pool,
    class_dictionaries,
    own_settings,
    pooled,
)
from archesong.baselines.sparse import LassoCoder, class_residuals
from archesong.classifiers import ConvCodeClassifier
from archesong.classifiers.dictionaries import class_slices
from archesong.parts import Setting
from archesong.progress import Progress, stage

_TIE_BREAK = 1e-4  # of a vote
_NETWORK_VECTORS, _BATCH, _FEWEST_UPDATES = 50_000, 256, 200
_DICTIONARY_ROUNDS, _VECTORS_AN_ATOM = 5, 10
_CODE_BUDGET = 0.7
_DECORRELATION = 0.05


class CCSEClassifier(Baseline):
    """Each vector is coded on all classes' robust atoms, and votes for the smallest residual."""

    settings = N_ATOMS
    standardises = False
    usual_sharpness = ConvCodeClassifier.usual_sharpness

    n_atoms: int = ConvCodeClassifier().n_atoms

    def votes(self, vectors: Floats, codes: Floats) -> Floats:
        """Shape (vectors, classes)."""
        classes = class_slices(self.atom_classes_)
        residuals = class_residuals(vectors, codes, self.coder_.atoms, classes)
        return np.eye(len(classes))[residuals.argmin(axis=1)] - _TIE_BREAK * residuals

    def _learn(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        atoms, self.atom_classes_, _ = class_dictionaries(
            sets,
            targets,
            n_atoms=self.n_atoms,
            loss="huber",
            random_state=self.random_state,
            progress=progress,
        )
        self.coder_ = SimplexCoder(atoms)

    def _scores(self, sets: list[Floats]) -> Floats:
        return pooled(lambda vectors: self.votes(vectors, self.coder_.encode(vectors)), sets)


class IDHClassifier(Baseline):
    """Incoherent dictionary hashing: one dictionary without labels, and a search by support.

    A vector votes for the training vectors whose heaviest atoms overlap most with its own.
    """

    settings = N_ATOMS | own_settings("set_size", of=ConvCodeClassifier)
    standardises = False
    usual_sharpness = ConvCodeClassifier.usual_sharpness

    n_atoms: int = ConvCodeClassifier().n_atoms
    set_size: int = ConvCodeClassifier().set_size

    def supports(self, vectors: Floats) -> csr_array:
        """Shape (vectors, atoms): 1 for each vector's `set_size` heaviest atoms."""
        weights = np.abs(self.coder_.encode(unit_rows(vectors)))
        size = min(self.set_size, weights.shape[1])
        lightest = np.partition(weights, -size, axis=1)[:, -size, None]
        return csr_array((weights >= lightest) & (weights > 0), dtype=np.float32)

    def votes(self, vectors: Floats) -> Floats:
        """Training vectors that tie share the vote, and those of small classes count for more."""
        overlaps = self.supports(vectors) @ self.table_
        most = np.repeat(overlaps.max(axis=1).toarray(), np.diff(overlaps.indptr))
        overlaps.data[:] = overlaps.data == most
        votes = (overlaps @ self.memberships_).toarray()
        return votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-12)

    def _learn(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        vectors, classes = balanced_pool(sets, targets)
        n_atoms = min(self.n_atoms * len(self.classes_), len(vectors))
        random = np.random.default_rng(self.random_state)
        sample = unit_rows(vectors[random.permutation(len(vectors))[: _VECTORS_AN_ATOM * n_atoms]])
        atoms = incoherent_dictionary(sample, n_atoms, stage(progress, 0, 0.8))
        self.coder_ = LassoCoder(atoms, _CODE_BUDGET)
        self.table_ = self.supports(vectors).T.tocsr()
        places = np.arange(len(classes)), classes
        self.memberships_ = csr_array((1 / np.bincount(classes)[classes], places))

    def _scores(self, sets: list[Floats]) -> Floats:
        return pooled(self.votes, sets)


def incoherent_dictionary(vectors: Floats, n_atoms: int, progress: Progress) -> Floats:
    """Unit atoms, from the first of `vectors`: fitted to sparse codes and pushed apart in turn."""
    atoms = vectors[:n_atoms]
    for done in range(_DICTIONARY_ROUNDS):
        progress(done / _DICTIONARY_ROUNDS, "Learning a dictionary")
        codes = LassoCoder(atoms, _CODE_BUDGET).encode(vectors)
        # Least squares, held a little to the last atoms so that an unused one stays.
        usage = codes.T @ codes + 0.1 * np.eye(n_atoms, dtype=codes.dtype)
        atoms = unit_rows(np.linalg.solve(usage, codes.T @ vectors + 0.1 * atoms))
        # A step down the sum of the squared products between different atoms.
        products = atoms @ atoms.T
        np.fill_diagonal(products, 0)
        push = products @ atoms
        atoms = unit_rows(atoms - _DECORRELATION * unit_rows(push))
    return atoms


class NetworkClassifier(Baseline):
    """Three fully connected hidden layers on single vectors; their log-probabilities, averaged."""

    settings: ClassVar[dict[str, Setting]] = {
        "n_units": Setting(int, "Units in each hidden layer.", 2, 2048),
        "n_epochs": Setting(int, "Passes over the training vectors.", 1, 500),
    }
    usual_sharpness = 1.0

    n_units: int = 256
    n_epochs: int = 10

    def _learn(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        vectors, classes = balanced_pool(sets, targets, _NETWORK_VECTORS)
        batch = min(_BATCH, len(vectors))
        # An integer seed would shuffle every epoch alike.
        random = np.random.RandomState(self.random_state)
        self.network_ = MLPClassifier(
            (self.n_units,) * 3, alpha=0.01, batch_size=batch, random_state=random
        )
        n_epochs = max(self.n_epochs, _FEWEST_UPDATES * batch // len(vectors))
        for epoch in range(n_epochs):
            progress(epoch / n_epochs, "Training the network")
            self.network_.partial_fit(vectors, classes, classes=np.unique(classes))

    def _scores(self, sets: list[Floats]) -> Floats:
        return pooled(lambda vectors: np.log(self.network_.predict_proba(vectors) + 1e-6), sets)
