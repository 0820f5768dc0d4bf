"""Random forests on pooled activations of learnt atoms."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import PCA, non_negative_factorization
from sklearn.ensemble import RandomForestClassifier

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
from archesong.classifiers import IMKClassifier
from archesong.errors import SettingError
from archesong.labels import is_background
from archesong.parts import Setting
from archesong.progress import Progress, stage
from archesong.threads import thread_count

_CLUSTERING_ROUNDS = 20
_WHITENED_VARIANCE = 0.99
_DICTIONARY_UPDATES, _ACTIVATION_UPDATES = 60, 20


class PooledForest(Baseline):
    """Subclasses learn atoms and say how strongly a vector activates each."""

    settings: ClassVar[dict[str, Setting]] = {
        "n_trees": Setting(int, "Trees in the forest.", 1, 2000)
    }
    statistics: ClassVar[tuple[Callable[..., Floats], ...]] = (np.mean, np.std)
    usual_sharpness = 8.0

    n_trees: int = 250

    def activations(self, vectors: Floats) -> Floats:
        """Shape (vectors, atoms)."""
        raise NotImplementedError

    def _learn_atoms(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        raise NotImplementedError

    def _learn(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        self._learn_atoms(sets, targets, stage(progress, 0, 0.5))
        features = pooled(self.activations, sets, stage(progress, 0.5, 0.8), self.statistics)
        progress(0.8, "Growing the forest")
        forest = RandomForestClassifier(
            self.n_trees, n_jobs=thread_count(), random_state=self.random_state
        )
        # Threads would add the trees' answers in any order.
        self.forest_ = forest.fit(features, targets).set_params(n_jobs=1)

    def _scores(self, sets: list[Floats]) -> Floats:
        features = pooled(self.activations, sets, statistics=self.statistics)
        return self.forest_.predict_proba(features)


class DCRClassifier(PooledForest):
    """Deep convex representations: mean convex weights on all classes' deep atoms."""

    settings = PooledForest.settings | N_ATOMS | own_settings("depth", of=IMKClassifier)
    statistics = (np.mean,)

    n_trees: int = 100
    n_atoms: int = IMKClassifier().n_atoms
    depth: int = 3

    def activations(self, vectors: Floats) -> Floats:
        return self.coder_.encode(vectors)

    def _learn_atoms(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        dictionaries = class_dictionaries(
            sets,
            targets,
            n_atoms=self.n_atoms,
            depth=self.depth,
            random_state=self.random_state,
            progress=progress,
        )
        self.coder_ = SimplexCoder(dictionaries.atoms)


class SKMClassifier(PooledForest):
    """Products of whitened patches with unit centres from spherical k-means, without labels."""

    settings = PooledForest.settings | {"n_centres": Setting(int, "Centres in all.", 1, 4096)}
    standardises = False

    n_centres: int = 256

    def whitened(self, vectors: Floats) -> Floats:
        return self.whitening_.transform(vectors)

    def activations(self, vectors: Floats) -> Floats:
        return self.whitened(vectors) @ self.centres_.T

    def _learn_atoms(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        vectors, _ = balanced_pool(sets, targets)
        self.whitening_ = PCA(_WHITENED_VARIANCE, whiten=True).fit(vectors)
        directions = unit_rows(self.whitened(vectors))
        random, rows = np.random.default_rng(self.random_state), np.arange(len(directions))
        self.centres_ = directions[random.permutation(rows)[: self.n_centres]]
        for done in range(_CLUSTERING_ROUNDS):
            progress(done / _CLUSTERING_ROUNDS, "Clustering")
            nearest = (directions @ self.centres_.T).argmax(axis=1)
            shape = len(self.centres_), len(rows)
            members = csr_array((np.ones(len(rows), np.float32), (nearest, rows)), shape)
            # A centre counts as its own member, so one that nothing chose stays where it is.
            self.centres_ = unit_rows(members @ directions + self.centres_)


class MaskedNMFClassifier(PooledForest):
    """Non-negative factorisation in which a class's atoms are barred from the others' examples.

    All examples may use the shared atoms. A background class has no atoms of its own.
    """

    settings: ClassVar[dict[str, Setting]] = {
        **PooledForest.settings,
        **N_ATOMS,
        "n_shared": Setting(int, "Atoms that all classes may use.", 1, 512),
    }
    standardises = False

    n_atoms: int = 8
    n_shared: int = 32

    def activations(self, vectors: Floats) -> Floats:
        return self._factorised(vectors, None, self.atoms_, _ACTIVATION_UPDATES)[0]

    def _learn_atoms(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        progress(0, "Factorising")
        vectors, classes = balanced_pool(sets, targets)
        sought = [n for n, name in enumerate(self.classes_) if not is_background(str(name))]
        self.atom_classes_ = np.r_[np.repeat(sought, self.n_atoms), np.full(self.n_shared, -1)]
        allowed = (self.atom_classes_ == classes[:, None]) | (self.atom_classes_ < 0)
        random = np.random.default_rng(self.random_state)
        # Multiplicative updates leave a zero as it is, so the start is the mask.
        start = allowed * random.random(allowed.shape, np.float32)
        atoms = random.random((allowed.shape[1], vectors.shape[1]), np.float32)
        _, atoms = self._factorised(vectors, start, atoms, _DICTIONARY_UPDATES)
        self.atoms_ = unit_rows(atoms)

    @staticmethod
    def _factorised(
        vectors: Floats, start: Floats | None, atoms: Floats, n_updates: int
    ) -> tuple[Floats, Floats]:
        """Activations and atoms. Without activations to `start` from, the atoms stay fixed."""
        if vectors.min() < 0:
            raise SettingError("masked NMF needs a front end without negative values, such as mel")
        return non_negative_factorization(
            vectors + np.float32(1e-6),  # The divergence is not defined for silence.
            start,
            atoms,
            init="custom",
            update_H=start is not None,
            solver="mu",
            beta_loss="kullback-leibler",
            tol=0,
            max_iter=n_updates,
        )[:2]
