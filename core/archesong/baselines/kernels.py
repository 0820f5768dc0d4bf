"""SVMs on kernels that first map each set of vectors to a single vector."""

from typing import ClassVar

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.spatial.distance import cdist

from archesong.archetypes import SimplexCoder
from archesong.arrays import Floats, Integers, unit_rows
from archesong.baselines.base import (
    N_ATOMS,
    Baseline,
    balanced_pool,
    class_dictionaries,
    own_settings,
    pooled,
    vectors_by_class,
)
from archesong.baselines.mixtures import (
    MOST_COMPONENTS,
    N_GAUSSIANS,
    VARIANCE_FLOOR,
    class_mixtures,
    doublings,
    fit_mixture,
    joined,
)
from archesong.classifiers import IMKClassifier
from archesong.classifiers.svm import check_kernel_size, one_vs_rest
from archesong.parts import Setting
from archesong.progress import Progress, silent, stage
from archesong.threads import map_threads, slices

_RIDGE = 1e-3  # of the mean diagonal, for components that no training vector uses


class MappingKernel(Baseline):
    """The SVMs of the matching kernels. Every kernel is 1 between an example and itself."""

    settings = own_settings("C", of=IMKClassifier)

    C: float = IMKClassifier().C

    def mapped(self, sets: list[Floats], progress: Progress = silent) -> Floats:
        """One vector for each standardised set."""
        raise NotImplementedError

    def kernel(self, left: Floats, right: Floats) -> Floats:
        """Between mapped sets."""
        return left @ right.T

    def _learn_mapping(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        raise NotImplementedError

    def _learn(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        check_kernel_size(len(sets))
        self._learn_mapping(sets, targets, stage(progress, 0, 0.6))
        self.training_ = self.mapped(sets, stage(progress, 0.6, 0.9))
        gram = self._with_training(self.training_)
        self.machines_ = one_vs_rest(gram, targets, self.C, stage(progress, 0.9, 1))

    def _scores(self, sets: list[Floats]) -> Floats:
        return self.machines_.scores(self._with_training(self.mapped(sets)))

    def _with_training(self, mapped: Floats) -> Floats:
        blocks = [mapped[rows] for rows in slices(len(mapped), 256)]
        return np.vstack(map_threads(lambda block: self.kernel(block, self.training_), blocks))


class SequenceKernel(MappingKernel):
    """p' S^-1 q for two sets' mean shares, where S is the training vectors' mean outer product."""

    def shares(self, vectors: Floats) -> Floats:
        """Shape (vectors, components); each row sums to one."""
        raise NotImplementedError

    def mapped(self, sets: list[Floats], progress: Progress = silent) -> Floats:
        means = pooled(self.shares, sets, progress)
        return unit_rows(solve_triangular(self.factor_, means.T, lower=True).T)

    def _learn_whitening(self, sets: list[Floats], targets: Integers) -> None:
        shares = self.shares(balanced_pool(sets, targets)[0])
        outer = (shares.T @ shares).astype(float) / len(shares)
        ridge = _RIDGE * outer.diagonal().mean() * np.eye(len(outer))
        self.factor_ = cholesky(outer + ridge, lower=True)


class PSKClassifier(SequenceKernel):
    """The probabilistic sequence kernel, on responsibilities of all classes' components."""

    settings = MappingKernel.settings | MOST_COMPONENTS

    most_components: int = 32

    def shares(self, vectors: Floats) -> Floats:
        return self.mixture_.responsibilities(vectors)

    def _learn_mapping(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        by_class = vectors_by_class(sets, targets)
        mixtures = class_mixtures(by_class, self.most_components, self.random_state, progress)
        self.mixture_ = joined(mixtures)
        self._learn_whitening(sets, targets)


class CSKClassifier(SequenceKernel):
    """The convex sequence kernel, on convex weights of all classes' archetypes."""

    settings = MappingKernel.settings | N_ATOMS

    n_atoms: int = IMKClassifier().n_atoms

    def shares(self, vectors: Floats) -> Floats:
        return self.coder_.encode(vectors)

    def _learn_mapping(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        dictionaries = class_dictionaries(
            sets,
            targets,
            n_atoms=self.n_atoms,
            random_state=self.random_state,
            progress=progress,
        )
        self.coder_ = SimplexCoder(dictionaries.atoms)
        self._learn_whitening(sets, targets)


class GUMIClassifier(MappingKernel):
    """How far an example moves a background mixture's means, against the averaged variances."""

    settings: ClassVar[dict[str, Setting]] = {
        **MappingKernel.settings,
        **N_GAUSSIANS,
        "relevance": Setting(float, "Vectors that move a component half way.", 0.01, 1000),
    }

    n_gaussians: int = 32
    relevance: float = 16.0

    def mapped(self, sets: list[Floats], progress: Progress = silent) -> Floats:
        return unit_rows(np.array(map_threads(self._mean_intervals, sets, progress, "Adapting")))

    def _mean_intervals(self, vectors: Floats) -> Floats:
        _, means, variances = self.mixture_
        shares = self.mixture_.responsibilities(vectors)
        # MAP adaptation: the background counts as `relevance` more vectors of each component.
        counts = shares.sum(axis=0)[:, None] + self.relevance
        own_means = (shares.T @ vectors + self.relevance * means) / counts
        squares = shares.T @ (vectors**2 + VARIANCE_FLOOR) + self.relevance * (variances + means**2)
        own_variances = np.maximum(squares / counts - own_means**2, VARIANCE_FLOOR)
        return ((own_means - means) / np.sqrt((own_variances + variances) / 2)).ravel()

    def _learn_mapping(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        progress(0, "Fitting a mixture")
        vectors, _ = balanced_pool(sets, targets)
        self.mixture_ = fit_mixture(vectors, self.n_gaussians, self.random_state)


class PMKClassifier(MappingKernel):
    """The pyramid match kernel, on mixtures of 1, 2, 4, ... components.

    Two sets match at a level as far as their histograms of responsibilities intersect. Matches that
    a level adds to the next finer one's weigh half as much as that one's.
    """

    settings = MappingKernel.settings | N_GAUSSIANS

    n_gaussians: int = 128

    def mapped(self, sets: list[Floats], progress: Progress = silent) -> Floats:
        # Weighing each level's new matches is weighing all its matches by the step in weight.
        steps = np.diff(0.5 ** np.arange(len(self.levels_))[::-1], prepend=0)

        def histograms(vectors: Floats) -> Floats:
            levels = zip(steps, self.levels_, strict=True)
            return np.hstack([step * level.responsibilities(vectors) for step, level in levels])

        return pooled(histograms, sets, progress)

    def kernel(self, left: Floats, right: Floats) -> Floats:
        """The intersection of histograms that each sum to one."""
        return 1 - cdist(left, right, "cityblock") / 2

    def _learn_mapping(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        vectors, _ = balanced_pool(sets, targets)
        self.levels_ = map_threads(
            lambda size: fit_mixture(vectors, size, self.random_state),
            doublings(min(self.n_gaussians, len(vectors))),
            progress,
            "Fitting mixtures",
        )
