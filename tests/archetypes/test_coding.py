import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, minimize

from archesong.archetypes import SimplexCoder, simplex_encode
from archesong.errors import SettingError
from archesong.threads import limit_threads
from tests.archetypes.clouds import KINDS, cloud


def assert_optimal(X, atoms, codes, tolerance):
    """The KKT conditions: convex weights, and no atom with a lower slope than any in use."""
    assert codes.min() >= 0
    np.testing.assert_allclose(codes.sum(axis=1), 1, atol=1e-6)
    centre = atoms.mean(axis=0, dtype=float)
    X, atoms, codes = X - centre, atoms - centre, codes / codes.sum(axis=1, dtype=float)[:, None]
    slopes = (codes @ atoms - X) @ atoms.T
    excess = np.where(codes > 0, slopes - slopes.min(axis=1, keepdims=True), 0).max(axis=1)
    reach = np.linalg.norm(atoms, axis=1).max()
    assert (excess <= tolerance * reach * (reach + np.linalg.norm(X, axis=1))).all()


def general_qp(x, atoms):
    n = len(atoms)
    return minimize(
        lambda w: np.square(x - w @ atoms).sum(),
        np.full(n, 1 / n),
        jac=lambda w: 2 * atoms @ (w @ atoms - x),
        method="SLSQP",
        bounds=[(0, 1)] * n,
        constraints=LinearConstraint(np.ones(n), 1, 1),
        options={"ftol": 1e-14, "maxiter": 1000},
    ).x


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n_atoms", "n_features"), [(1, 3), (6, 20), (12, 2), (30, 10)])
def test_reconstructions_agree_with_a_general_qp_solver(kind, n_atoms, n_features):
    atoms = cloud(kind, n_atoms, n_features, seed=0)
    X = np.random.default_rng(1).normal(size=(5, n_features))
    expected = np.array([general_qp(x, atoms) for x in X]) @ atoms
    np.testing.assert_allclose(simplex_encode(X, atoms) @ atoms, expected, atol=2e-5)


@settings(max_examples=300)
@given(
    kind=st.sampled_from(KINDS),
    n_atoms=st.integers(1, 80),
    n_features=st.integers(1, 40),
    seed=st.integers(0, 10_000),
    scale=st.sampled_from([1e-9, 1, 1e9]),
    shift=st.sampled_from([0, 1000]),
    precision=st.sampled_from([(np.float64, 1e-6), (np.float32, 1e-5)]),
)
def test_codes_meet_the_kkt_conditions(kind, n_atoms, n_features, seed, scale, shift, precision):
    dtype, tolerance = precision
    random = np.random.default_rng(seed)
    atoms = cloud(kind, n_atoms, n_features, seed)
    inside = random.dirichlet(np.ones(n_atoms), 5) @ atoms
    outside = random.normal(size=(6, n_features)) * np.repeat([1, 1000], 3)[:, None]
    X = np.vstack([atoms[:5], inside, outside])
    X, atoms = (((values + shift) * scale).astype(dtype) for values in (X, atoms))
    codes = simplex_encode(X, atoms)
    assert codes.dtype == dtype
    assert np.count_nonzero(codes, axis=1).max() <= n_features + 1
    assert_optimal(X, atoms, codes, tolerance)


def test_a_large_dictionary_is_coded_exactly_on_any_number_of_threads():
    atoms, X = cloud("normal", 700, 60, seed=0), cloud("normal", 600, 60, seed=1)
    with limit_threads(1):
        codes = simplex_encode(X, atoms)
    assert_optimal(X, atoms, codes, 1e-10)
    with limit_threads(5):
        np.testing.assert_array_equal(simplex_encode(X, atoms), codes)


def test_planted_weights_come_back():
    atoms = cloud("normal", 8, 20, seed=0)
    weights = np.random.default_rng(0).dirichlet(np.full(8, 0.3), 50)
    np.testing.assert_allclose(simplex_encode(weights @ atoms, atoms), weights, atol=1e-9)


def test_sparse_codes_are_the_dense_ones_with_the_largest_first():
    coder, X = SimplexCoder(cloud("normal", 15, 6, seed=0)), cloud("normal", 600, 6, seed=1)
    dense, (indices, weights, residuals) = coder.encode(X), coder.encode_sparse(X)
    rebuilt = np.zeros_like(dense)
    np.add.at(rebuilt, (np.arange(len(X))[:, None], indices), weights)
    np.testing.assert_allclose(rebuilt, dense, atol=1e-7)
    assert (np.diff(weights, axis=1) <= 0).all()
    np.testing.assert_allclose(residuals, np.square(X - dense @ coder.atoms).sum(axis=1), atol=1e-9)


def test_no_samples_give_no_codes():
    coder = SimplexCoder(np.eye(3))
    assert coder.encode(np.empty((0, 3))).shape == (0, 3)
    assert len(coder.encode_sparse(np.empty((0, 3))).weights) == 0


@pytest.mark.parametrize(
    ("X", "atoms", "cause"),
    [
        ([[1, np.nan]], np.eye(2), "NaN"),
        ([[1, 2]], [[np.inf, 0]], "infinity"),
        ([[1, 2]], np.empty((0, 2)), "empty"),
        ([[1, 2, 3]], np.eye(2), "3 features and the atoms 2"),
        ([1, 2], np.eye(2), "two dimensions"),
        ([["a", "b"]], np.eye(2), "numbers"),
    ],
)
def test_bad_input_names_its_cause(X, atoms, cause):
    with pytest.raises(SettingError, match=cause):
        simplex_encode(X, atoms)
