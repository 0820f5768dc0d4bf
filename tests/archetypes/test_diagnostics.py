import numpy as np
import pytest

from archesong.archetypes.diagnostics import bootstrap_stability, hull_depth, scree


@pytest.fixture(scope="module")
def three_corners():
    random = np.random.default_rng(0)
    return random.dirichlet(np.full(3, 0.3), 300) @ random.normal(size=(3, 6))


def test_the_scree_levels_off_at_the_planted_count(three_corners):
    counts, explained = scree(three_corners, range(1, 5))
    assert counts.tolist() == [1, 2, 3, 4]
    assert explained[0] == pytest.approx(0, abs=1e-3)
    assert explained[1] < 0.9 < 0.999 < explained[2:].min()


def test_planted_corners_are_steadier_than_the_atoms_of_a_round_cloud(three_corners):
    round_cloud = np.random.default_rng(0).normal(size=(300, 6))
    assert bootstrap_stability(three_corners, 3, n_resamples=4).score > 0.95
    assert bootstrap_stability(round_cloud, 3, n_resamples=4).score < 0.5


@pytest.mark.parametrize("n_features", [1, 2, 3, 5])
def test_depth_runs_from_the_hull_to_the_mean(n_features):
    corners = np.vstack([np.eye(n_features), -np.eye(n_features)])
    points = np.array([[0], [0.25], [1], [2]]) * corners[0]
    np.testing.assert_allclose(hull_depth(corners, points), [1, 0.75, 0, 0], atol=1e-9)
