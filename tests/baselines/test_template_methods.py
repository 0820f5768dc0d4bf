"""What makes DTW, SR and their combination those methods."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from archesong.baselines import templates
from archesong.baselines.sparse import LassoCoder
from archesong.errors import SettingError
from tests.baselines.fitting import small
from tests.classifiers.calls import calls


def cheapest_path(costs):
    """The textbook recursion, in which a diagonal step counts twice."""
    totals = np.full(np.add(costs.shape, 1), np.inf)
    totals[0, 0] = 0
    for (i, j), cost in np.ndenumerate(costs):
        steps = totals[i, j] + 2 * cost, totals[i, j + 1] + cost, totals[i + 1, j] + cost
        totals[i + 1, j + 1] = min(steps)
    return totals[-1, -1] / sum(costs.shape)


def test_dtw_scores_are_the_textbook_distances_to_each_classs_nearest_example():
    (sets, labels), (test, _) = calls(3, seed=0, lengths=(1, 15)), calls(1, seed=1)
    distances = np.array([[cheapest_path(cdist(a, b, "cosine")) for b in sets] for a in test])
    nearest = distances.reshape(3, 3, 3).min(axis=1)
    scores = small("dtw").fit(sets, labels).decision_function(test)
    np.testing.assert_allclose(scores, -nearest, atol=1e-5)


def test_dtw_hears_order_and_not_pace():
    notes = np.eye(3)
    model = small("dtw").fit([notes, notes[::-1]], ["rising", "falling"])
    dragged = np.repeat(notes, [1, 9, 2], axis=0)
    assert model.predict([dragged, dragged[::-1]]).tolist() == ["rising", "falling"]
    assert model.distances(dragged.astype(np.float32)).min() == pytest.approx(0, abs=1e-6)


def test_stretching_averages_equal_shares_of_the_time():
    frames = np.array([[0.0], [3.0], [6.0]])
    np.testing.assert_allclose(templates.stretched(frames, 2).ravel(), [1, 5])
    np.testing.assert_allclose(templates.stretched(frames, 6).ravel(), [0, 0, 3, 3, 6, 6])


def test_sr_scores_are_class_residuals_of_one_sparse_code_on_the_examples():
    (sets, labels), (test, _) = calls(60, seed=0), calls(2, seed=1)
    model = small("sr").fit(sets, labels)
    exemplars, features = model.features(sets), model.features(test)
    assert exemplars.shape == (180, 128)
    codes = LassoCoder(exemplars, model.budget).encode(features)
    assert (codes != 0).mean() < 0.5
    expected = [np.square(features - codes * (labels == c) @ exemplars).sum(1) for c in labels[:3]]
    np.testing.assert_allclose(model.decision_function(test), -np.transpose(expected), atol=1e-3)


def test_sr_refuses_more_examples_than_fit_in_memory(monkeypatch):
    monkeypatch.setattr(templates, "MOST_EXEMPLARS", 5)
    with pytest.raises(SettingError, match="at most 5 training examples"):
        small("sr").fit(*calls(2, seed=0))


def test_where_dtw_and_sr_disagree_sr_on_those_two_classes_decides():
    random = np.random.default_rng(0)
    sets, test = (list(random.random((n, 6, 4), np.float32)) for n in (20, 60))
    labels = np.arange(20) % 5
    dtw, sr, both = (small(name).fit(sets, labels) for name in ("dtw", "sr", "dtw-sr-2pass"))
    pairs = np.column_stack([dtw.predict(test), sr.predict(test)])
    expected = [
        pair[sr.residuals_among(sr.features([example]), list(pair)).argmin()]
        for example, pair in zip(test, pairs, strict=True)
    ]
    np.testing.assert_array_equal(both.predict(test), expected)
    assert (expected != pairs.T).any(axis=1).all()  # each overrules the other somewhere
