"""Gaussian mixtures with diagonal covariances, and the classifier that has one a class."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, logsumexp
from sklearn.mixture import GaussianMixture

from archesong.arrays import Floats, Integers
from archesong.baselines.base import Baseline, pooled, vectors_by_class
from archesong.parts import Setting
from archesong.progress import Progress, silent
from archesong.sharing import shared_stage
from archesong.threads import map_threads

MOST_COMPONENTS = {"most_components": Setting(int, "The largest mixture that AIC tries.", 1, 512)}
N_GAUSSIANS = {"n_gaussians": Setting(int, "Components of the mixture of all classes.", 1, 1024)}

VARIANCE_FLOOR = 0.1
"""Added to every variance of standardised features, so that few frames make no needle."""


class Mixture(NamedTuple):
    """A fitted mixture as plain arrays, so that several can be joined into one."""

    weights: Floats
    means: Floats
    variances: Floats

    def log_joint(self, vectors: Floats) -> Floats:
        """Shape (vectors, components): the logarithm of weight times density."""
        precisions = 1 / self.variances
        constant = (np.log(2 * np.pi * self.variances) + self.means**2 * precisions).sum(axis=1)
        distances = vectors**2 @ precisions.T - 2 * (vectors @ (self.means * precisions).T)
        return np.log(self.weights) - (constant + distances) / 2

    def log_responsibilities(self, vectors: Floats) -> Floats:
        return log_softmax(self.log_joint(vectors), axis=1)

    def responsibilities(self, vectors: Floats) -> Floats:
        return np.exp(self.log_responsibilities(vectors))


def fit_mixture(vectors: Floats, n_components: int, random_state: int | None) -> Mixture:
    """A mixture with so many components, or with one a vector if those are fewer."""
    if len(vectors) == 1:
        return Mixture(np.ones(1), vectors, np.full_like(vectors, VARIANCE_FLOOR))
    fitted = GaussianMixture(
        min(n_components, len(vectors)),
        covariance_type="diag",
        reg_covar=VARIANCE_FLOOR,
        tol=1e-3 * vectors.shape[1],  # The likelihood is a sum over features.
        max_iter=30,
        init_params="k-means++",
        random_state=random_state,
    ).fit(vectors)
    return Mixture(fitted.weights_, fitted.means_, fitted.covariances_)


def aic(mixture: Mixture, vectors: Floats) -> float:
    """Akaike's information criterion: lower is better."""
    n_parameters = mixture.means.size + mixture.variances.size + len(mixture.weights) - 1
    return 2 * n_parameters - 2 * logsumexp(mixture.log_joint(vectors), axis=1).sum(dtype=float)


@shared_stage
def class_mixtures(
    by_class: Sequence[Floats], most: int, random_state: int | None, progress: Progress = silent
) -> list[Mixture]:
    """For each class, the mixture of 1, 2, 4, ... components with the lowest AIC."""

    def best(vectors: Floats) -> Mixture:
        sizes = doublings(min(most, len(vectors)))
        tried = (fit_mixture(vectors, size, random_state) for size in sizes)
        return min(tried, key=lambda mixture: aic(mixture, vectors))

    return map_threads(best, by_class, progress, "Fitting mixtures")


def doublings(most: int) -> list[int]:
    return [2**power for power in range(most.bit_length())]


def joined(mixtures: Sequence[Mixture]) -> Mixture:
    """One mixture of all the components, in which each of `mixtures` weighs the same."""
    weights, means, variances = map(np.concatenate, zip(*mixtures, strict=True))
    return Mixture(weights / len(mixtures), means, variances)


class GMMClassifier(Baseline):
    """The class under whose mixture an example's vectors are likeliest."""

    settings = MOST_COMPONENTS
    usual_sharpness = 10.0

    most_components: int = 32

    def _learn(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        by_class = vectors_by_class(sets, targets)
        self.mixtures_ = class_mixtures(by_class, self.most_components, self.random_state, progress)

    def _scores(self, sets: list[Floats]) -> Floats:
        def log_likelihoods(vectors: Floats) -> Floats:
            each = [logsumexp(mixture.log_joint(vectors), axis=1) for mixture in self.mixtures_]
            return np.column_stack(each) / vectors.shape[1]

        return pooled(log_likelihoods, sets)
