import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist
from sklearn.utils.estimator_checks import check_estimator

from archesong.archetypes import ArchetypalAnalysis, DeepArchetypalAnalysis, simplex_encode
from archesong.archetypes.starts import STARTS
from archesong.errors import Cancelled, SettingError
from archesong.threads import limit_threads
from tests.archetypes.clouds import KINDS, cloud


def squared_residuals(X, atoms):
    return np.square(X - simplex_encode(X, atoms) @ atoms).sum(axis=1)


def assert_convex(weights):
    assert weights.min() >= 0
    np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-6)


@settings(max_examples=200)
@given(
    kind=st.sampled_from(KINDS),
    n_samples=st.integers(1, 120),
    n_features=st.integers(1, 12),
    n_atoms=st.integers(1, 15),
    seed=st.integers(0, 10_000),
    init=st.sampled_from(list(STARTS)),
    loss=st.sampled_from(["squared", "huber"]),
    scale=st.sampled_from([1e-12, 1, 1e12]),
    weighted=st.booleans(),
)
def test_atoms_are_convex_mixes_and_the_loss_never_rises(
    kind, n_samples, n_features, n_atoms, seed, init, loss, scale, weighted
):
    X = scale * cloud(kind, n_samples, n_features, seed)
    weights = (np.arange(n_samples) + 1) % 4 if weighted else np.ones(n_samples)
    model = ArchetypalAnalysis(n_atoms, init=init, loss=loss, keep_history=True, random_state=seed)
    model.fit(X, sample_weight=weights)

    mixes = model.archetype_weights_.toarray()
    assert_convex(mixes)
    assert not mixes[:, weights == 0].any()
    np.testing.assert_allclose(model.archetypes_, mixes @ X, atol=1e-9 * scale)
    assert (np.diff(model.loss_history_) <= 0).all()
    if loss == "squared":
        # The history is the true loss of each step's atoms, not only a falling list.
        true = [weights @ squared_residuals(X, atoms) for atoms in model.archetype_history_]
        rounding = weights.sum() * (1e-5 * X.var(axis=0).sum() + 1e-20 * scale**2)
        np.testing.assert_allclose(model.loss_history_, true, atol=rounding)


@pytest.mark.parametrize("init", STARTS)
def test_planted_atoms_come_back(init):
    planted = cloud("normal", 5, 12, seed=0)
    X = np.random.default_rng(0).dirichlet(np.full(5, 0.1), 500) @ planted
    model = ArchetypalAnalysis(5, init=init, n_init=3, random_state=0).fit(X)
    assert cdist(planted, model.archetypes_).min(axis=1).max() < 0.1
    assert model.explained_variance_ratio_ > 0.9999
    np.testing.assert_allclose(model.inverse_transform(model.transform(X)), X, atol=0.1)


def test_a_converged_fit_is_a_stationary_point():
    X = cloud("skewed", 200, 8, seed=0)
    model = ArchetypalAnalysis(5, tol=0, max_iter=500, random_state=0).fit(X)
    codes = model.transform(X)
    slopes = codes.T @ (codes @ model.archetypes_ - X) @ X.T
    # The most that any mixes of samples could gain, with these codes held still.
    gap = 2 * (model.archetype_weights_.toarray() * slopes).sum() - 2 * slopes.min(axis=1).sum()
    assert gap < 0.01 * model.loss_


def test_one_atom_is_the_weighted_mean():
    X, weights = cloud("skewed", 80, 2, seed=0), np.arange(80.0)
    model = ArchetypalAnalysis(1, random_state=0).fit(X, sample_weight=weights)
    np.testing.assert_allclose(model.archetypes_[0], weights @ X / weights.sum(), atol=1e-3)


@settings(max_examples=150)
@given(
    kind=st.sampled_from(["normal", "skewed", "duplicates", "thin", "grid"]),
    n_samples=st.integers(30, 400),
    n_atoms=st.integers(2, 40),
    seed=st.integers(0, 10_000),
    init=st.sampled_from(list(STARTS)),
    max_iter=st.sampled_from([1, 100]),
)
def test_every_first_layer_atom_ends_on_the_hull_of_2d_data(
    kind, n_samples, n_atoms, seed, init, max_iter
):
    X = cloud(kind, n_samples, 2, seed)
    model = DeepArchetypalAnalysis((n_atoms,), init=init, max_iter=max_iter, random_state=seed)
    atoms = model.fit(X).dictionaries_[0]
    hull = ConvexHull(X / X.std(axis=0))
    heights = atoms / X.std(axis=0) @ hull.equations[:, :2].T + hull.equations[:, 2]
    np.testing.assert_allclose(heights.max(axis=1), 0, atol=1e-5)


def test_atoms_enough_for_the_hull_take_all_its_vertices():
    X = cloud("normal", 1000, 2, seed=0)
    atoms = ArchetypalAnalysis(20, random_state=0).fit(X).archetypes_
    assert cdist(X[ConvexHull(X).vertices], atoms).min(axis=1).max() < 1e-12


def test_atoms_of_points_on_a_line_lie_at_its_ends():
    X = np.linspace(0, 1, 50)[:, None] * [1, 2]
    atoms = ArchetypalAnalysis(4, random_state=0).fit(X).archetypes_
    assert set(atoms[:, 0].round(6)) == {0, 1}


def test_the_huber_loss_weakens_an_outliers_pull():
    X = np.vstack([cloud("normal", 200, 2, seed=0) * [2, 1], [[0, 40]]])
    squared, huber = (
        ArchetypalAnalysis(2, loss=loss, init="random", random_state=0).fit(X).archetypes_
        for loss in ("squared", "huber")
    )
    assert squared[:, 1].max() > 30
    assert huber[:, 1].max() < 5


def test_more_starts_keep_the_lowest_loss():
    X = cloud("normal", 100, 20, seed=0)
    one, many = (
        np.array([ArchetypalAnalysis(8, n_init=n, random_state=s).fit(X).loss_ for s in range(6)])
        for n in (1, 5)
    )
    assert (many <= one).all()
    assert (many < 0.99 * one).any()


@pytest.mark.parametrize("loss", ["squared", "huber"])
def test_a_seed_gives_the_same_model_on_any_number_of_threads(loss):
    X = cloud("skewed", 3000, 100, seed=0)
    fits = []
    for n_threads in 1, 2, 5:
        with limit_threads(n_threads):
            model = DeepArchetypalAnalysis((40, 10), loss=loss, max_iter=4, random_state=7)
            fits.append(np.vstack(model.fit(X).dictionaries_))
    np.testing.assert_array_equal(fits[0], fits[1])
    np.testing.assert_array_equal(fits[0], fits[2])


def test_each_layer_factorises_the_codes_of_the_one_above():
    X = cloud("skewed", 200, 15, seed=0)
    model = DeepArchetypalAnalysis((8, 12, 4), random_state=0).fit(X)
    assert [atoms.shape for atoms in model.dictionaries_] == [(8, 15), (12, 15), (4, 15)]
    for layer, mixing in enumerate(model.mixing_weights_, 1):
        assert_convex(mixing)
        above = model.codes_[layer - 1]
        np.testing.assert_allclose(
            model.dictionaries_[layer], mixing @ model.dictionaries_[layer - 1]
        )
        loss = np.square(above - model.codes_[layer] @ mixing).sum()
        assert loss == pytest.approx(model.loss_histories_[layer][-1], rel=1e-3, abs=1e-4)
    for atoms, mixes in zip(model.dictionaries_, model.archetype_weights_, strict=True):
        np.testing.assert_allclose(mixes @ X, atoms, atol=1e-9)
    np.testing.assert_allclose(model.transform(X), model.codes_[-1], atol=1e-9)


def test_memory_is_linear_in_the_samples():
    X = cloud("normal", 40_000, 10, seed=0)
    model = ArchetypalAnalysis(5, max_iter=3, random_state=0)
    model.fit(X[:100])
    tracemalloc.start()
    model.fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * X.nbytes


def test_progress_rises_to_one_and_can_cancel():
    X, shares = cloud("normal", 100, 5, seed=0), []
    model = DeepArchetypalAnalysis((4, 4), n_init=2)
    model.fit(X, progress=lambda share, message: shares.append(share))
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)

    def cancel(share, message):
        raise Cancelled

    with pytest.raises(Cancelled):
        model.fit(X, progress=cancel)


def test_a_data_frames_column_names_are_kept_and_checked():
    table = pd.DataFrame(cloud("normal", 30, 3, seed=0), columns=["wing", "bill", "tail"])
    model = ArchetypalAnalysis(2).set_output(transform="pandas").fit(table)
    assert list(model.feature_names_in_) == ["wing", "bill", "tail"]
    assert list(model.transform(table)) == ["archetypalanalysis0", "archetypalanalysis1"]
    with pytest.raises(SettingError, match="feature names"):
        model.transform(table[["tail", "bill", "wing"]])


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (ArchetypalAnalysis(0), "number of atoms"),
        (ArchetypalAnalysis(loss="cubic"), "squared, huber"),
        (ArchetypalAnalysis(init="best"), "furthest-sum"),
        (ArchetypalAnalysis(tol=-1), "tol"),
        (ArchetypalAnalysis(huber_delta=0), "huber_delta"),
        (DeepArchetypalAnalysis(()), "layers"),
        (DeepArchetypalAnalysis((3, 2.5)), "whole number"),
    ],
)
def test_a_bad_setting_is_named(model, cause):
    with pytest.raises(SettingError, match=cause):
        model.fit(np.eye(4))


@pytest.mark.parametrize("model", [ArchetypalAnalysis(), DeepArchetypalAnalysis((3, 3))], ids=str)
def test_scikit_learns_checks_pass(model):
    # KMeans fails these too: a weight and a repeated row draw different random starts.
    excused = {"check_sample_weight_equivalence_on_dense_data": "random starts"}
    check_estimator(model, expected_failed_checks=excused, on_skip=None)
