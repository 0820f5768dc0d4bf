"""The intermediate matching kernel with its classical virtual vectors."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from archesong.arrays import Floats, Integers
from archesong.baselines.base import (
    WithParameters,
    balanced_pool,
    own_settings,
    unconverged_allowed,
    vectors_by_class,
)
from archesong.baselines.mixtures import N_GAUSSIANS, Mixture, fit_mixture
from archesong.classifiers import IMKClassifier
from archesong.classifiers.dictionaries import Dictionaries
from archesong.classifiers.selection import Selector
from archesong.progress import Progress
from archesong.threads import map_threads

_PAPERS = IMKClassifier()


class _ClassicalIMK(WithParameters, IMKClassifier):
    """`IMKClassifier`, with its defaults, but for the virtual vectors and how they select."""

    settings = own_settings("width", "C", of=IMKClassifier)
    selection, standardise = "nearest", True

    width: float = _PAPERS.width
    C: float = _PAPERS.C
    random_state: int | None = 0


class ClusterIMKClassifier(_ClassicalIMK):
    """Each k-means centre of each class selects the nearest vector."""

    settings = _ClassicalIMK.settings | own_settings("n_atoms", of=IMKClassifier)

    n_atoms: int = _PAPERS.n_atoms

    def _virtual_vectors(
        self, sets: list[Floats], targets: Integers, progress: Progress
    ) -> Dictionaries:
        def centres(vectors: Floats) -> Floats:
            means = KMeans(min(self.n_atoms, len(vectors)), random_state=self.random_state)
            # The classes fill the cores, and OpenMP's sums depend on how many threads it has.
            with threadpool_limits(1, "openmp"):
                return means.fit(vectors).cluster_centers_

        with unconverged_allowed():
            by_class = vectors_by_class(sets, targets)
            return _as_dictionaries(map_threads(centres, by_class, progress, "Clustering"))


class _MixtureIMK(_ClassicalIMK):
    def _mixtures(self, sets: list[Floats], targets: Integers, progress: Progress) -> list[Mixture]:
        raise NotImplementedError

    def _virtual_vectors(
        self, sets: list[Floats], targets: Integers, progress: Progress
    ) -> Dictionaries:
        with unconverged_allowed():
            self.mixtures_ = self._mixtures(sets, targets, progress)
        return _as_dictionaries([mixture.means for mixture in self.mixtures_])

    def _new_selector(self) -> Selector:
        return MixtureSelector(self.mixtures_)


class SharedGMMIMKClassifier(_MixtureIMK):
    """Each component of one mixture of all classes selects a vector."""

    settings = _ClassicalIMK.settings | N_GAUSSIANS

    n_gaussians: int = 256

    def _mixtures(self, sets: list[Floats], targets: Integers, progress: Progress) -> list[Mixture]:
        progress(0, "Fitting a mixture")
        return [fit_mixture(balanced_pool(sets, targets)[0], self.n_gaussians, self.random_state)]


class ClassGMMIMKClassifier(_MixtureIMK):
    """Each component of each class's own mixture selects a vector."""

    settings = ClusterIMKClassifier.settings

    n_atoms: int = _PAPERS.n_atoms

    def _mixtures(self, sets: list[Floats], targets: Integers, progress: Progress) -> list[Mixture]:
        return map_threads(
            lambda vectors: fit_mixture(vectors, self.n_atoms, self.random_state),
            vectors_by_class(sets, targets),
            progress,
            "Fitting mixtures",
        )


class MixtureSelector(Selector):
    """A component selects the vector for which it is most responsible; in a tie, the nearest."""

    def __init__(self, mixtures: Sequence[Mixture]) -> None:
        super().__init__([mixture.means for mixture in mixtures], "nearest")
        self._mixtures = mixtures

    def weights(self, vectors: Floats) -> Floats:
        # In hundreds of dimensions most responsibilities round to zero; their logarithms do not.
        each = [mixture.log_responsibilities(vectors) for mixture in self._mixtures]
        return np.hstack(each, dtype=np.float32)


def _as_dictionaries(centres: Sequence[Floats]) -> Dictionaries:
    """No single training vector stands for a centre, so there are no origins."""
    owners = np.repeat(np.arange(len(centres)), list(map(len, centres)))
    return Dictionaries(np.vstack(centres, dtype=np.float32), owners, np.empty((0, 2), int))
