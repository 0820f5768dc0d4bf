"""What makes each of the mixture and kernel methods that method."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import norm
from sklearn.mixture import GaussianMixture

from archesong.archetypes import simplex_encode
from archesong.baselines.matching import MixtureSelector
from archesong.baselines.mixtures import VARIANCE_FLOOR, Mixture, aic
from tests.baselines.fitting import small
from tests.classifiers.calls import calls

SETS, LABELS = calls(6, seed=0)
FRAMES = np.vstack(SETS)
SCALED = [(vectors - FRAMES.mean(axis=0)) / FRAMES.std(axis=0) for vectors in SETS]


def densities(mixture, vectors):
    weights, means, variances = (np.asarray(part, float) for part in mixture)
    return weights * norm.pdf(vectors[:, None], means, np.sqrt(variances)).prod(axis=2)


def responsibilities(mixture, vectors):
    joint = densities(mixture, vectors)
    return joint / joint.sum(axis=1, keepdims=True)


def assert_kernel(model, expected):
    lengths = np.sqrt(expected.diagonal())
    gram = model.kernel(model.training_, model.training_)
    np.testing.assert_allclose(gram, expected / np.outer(lengths, lengths), atol=2e-3)
    assert np.linalg.eigvalsh(gram).min() > -1e-5


def selected_by(model):
    """The vectors of the first training example that the virtual vectors chose."""
    return model.local_vectors_[model.local_chosen_[0]]


def test_aic_is_scikit_learns():
    fitted = GaussianMixture(3, covariance_type="diag", random_state=0).fit(FRAMES)
    mixture = Mixture(fitted.weights_, fitted.means_, fitted.covariances_)
    assert aic(mixture, FRAMES) == pytest.approx(fitted.aic(FRAMES), rel=1e-5)


def test_gmm_sizes_follow_aic_and_scores_are_likelihoods():
    random = np.random.default_rng(0)
    two_clumps = random.normal(size=(200, 4)) + np.repeat([[-4], [4]], 100, axis=0)
    sets = [random.normal(size=(200, 4)), two_clumps, random.normal(1, 1, size=(200, 4))]
    model = small("gmm", most_components=8).fit(sets, ["a", "b", "c"])
    assert [len(mixture.weights) for mixture in model.mixtures_] == [1, 2, 1]
    scaled = (two_clumps - model.mean_) / model.scale_
    expected = [np.log(densities(each, scaled).sum(axis=1)).mean() / 4 for each in model.mixtures_]
    np.testing.assert_allclose(model.decision_function([two_clumps])[0], expected, rtol=1e-4)


def test_the_classical_imk_selects_the_frames_nearest_to_cluster_centres():
    model = small("cluster-imk", n_atoms=4).fit(SETS, LABELS)
    own, centres = np.vstack(SCALED[::3]), model.atoms_[:4]
    nearest = cdist(own, centres).argmin(axis=1)
    np.testing.assert_allclose(centres, [own[nearest == k].mean(0) for k in range(4)], atol=1e-4)
    expected = SCALED[0][cdist(SCALED[0], model.atoms_).argmin(axis=0)]
    np.testing.assert_allclose(selected_by(model), expected, atol=5e-3)


@pytest.mark.parametrize(("name", "sizes"), [("gmm-imk", [16]), ("class-gmm-imk", [5, 5, 5])])
def test_a_component_selects_the_frame_with_its_highest_responsibility(name, sizes):
    model = small(name).fit(SETS, LABELS)
    assert [len(mixture.weights) for mixture in model.mixtures_] == sizes
    shares = np.hstack([responsibilities(mixture, SCALED[0]) for mixture in model.mixtures_])
    chosen = cdist(selected_by(model), SCALED[0]).argmin(axis=1)
    np.testing.assert_allclose(shares[chosen, range(sum(sizes))], shares.max(axis=0), rtol=1e-3)


def test_responsibility_is_not_nearness():
    mixture = Mixture(np.full(2, 0.5), np.array([[0.0], [1.0]]), np.array([[25.0], [0.25]]))
    frames = np.array([[0.5], [-6.0]], np.float32)
    assert MixtureSelector([mixture]).select([frames]).tolist() == [[1, 0]]


@pytest.mark.parametrize(
    ("name", "shares"),
    [
        ("psk", lambda model, vectors: responsibilities(model.mixture_, vectors)),
        ("aa-csk", lambda model, vectors: simplex_encode(vectors, model.coder_.atoms)),
    ],
)
def test_sequence_kernels_are_mean_shares_around_the_inverse_outer_product(name, shares):
    model = small(name).fit(SETS, LABELS)
    every = shares(model, np.vstack(SCALED))
    means = np.array([shares(model, vectors).mean(axis=0) for vectors in SCALED])
    assert_kernel(model, means @ np.linalg.inv(every.T @ every / len(every)) @ means.T)


def test_gumi_is_a_linear_kernel_on_scaled_shifts_of_map_adapted_means():
    model = small("gumi", n_gaussians=4).fit(SETS, LABELS)

    def supervector(vectors):
        shifts = []
        columns = responsibilities(model.mixture_, vectors).T
        for shares, _, mean, variance in zip(columns, *model.mixture_, strict=True):
            trust = shares.sum() / (shares.sum() + 16)
            own = trust * np.average(vectors, 0, shares) + (1 - trust) * mean
            seen = np.average(vectors**2, 0, shares) + VARIANCE_FLOOR
            spread = trust * seen + (1 - trust) * (variance + mean**2) - own**2
            shifts.append((own - mean) / np.sqrt((spread + variance) / 2))
        return np.concatenate(shifts)

    supervectors = np.array([supervector(vectors) for vectors in SCALED])
    assert_kernel(model, supervectors @ supervectors.T)


def test_pmk_counts_new_matches_and_weighs_finer_levels_more():
    model = small("pmk", n_gaussians=8).fit(SETS, LABELS)
    assert [len(level.weights) for level in model.levels_] == [1, 2, 4, 8]
    expected, finer = 0, 0
    for weight, level in zip([1, 1 / 2, 1 / 4, 1 / 8], model.levels_[::-1], strict=True):
        histograms = np.array([responsibilities(level, x).mean(axis=0) for x in SCALED])
        matches = np.minimum(histograms[:, None], histograms).sum(axis=2)
        expected, finer = expected + weight * (matches - finer), matches
    assert_kernel(model, expected)
