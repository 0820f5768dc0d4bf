"""What makes each of the dictionary methods, and the network, that method."""

import numpy as np
import pytest
from sklearn.linear_model import Lasso

from archesong.archetypes import ArchetypalAnalysis, DeepArchetypalAnalysis, simplex_encode
from archesong.arrays import unit_rows
from archesong.baselines import framewise
from archesong.baselines.sparse import LassoCoder
from archesong.errors import SettingError
from archesong.progress import silent
from tests.baselines.fitting import small
from tests.classifiers.calls import calls

SETS, LABELS = calls(6, seed=0)
FRAMES = np.vstack(SETS)
NEW = np.vstack(calls(1, seed=1)[0])


def test_signed_codes_are_the_lassos():
    atoms, vector = unit_rows(FRAMES[:30].astype(float)), (NEW[0] - NEW[-1]).astype(float)
    expected = (
        Lasso(0.02, fit_intercept=False, tol=1e-12, max_iter=10**5).fit(atoms.T, vector).coef_
    )
    assert expected.min() < 0 < expected.max()
    codes = LassoCoder(atoms, np.abs(expected).sum()).encode(vector[None])
    np.testing.assert_allclose(codes[0], expected, atol=1e-6)


def test_ccse_votes_for_the_smallest_class_residual_of_a_joint_code_on_robust_atoms():
    model = small("ccse").fit(SETS, LABELS)
    atoms = model.coder_.atoms
    robust = ArchetypalAnalysis(5, loss="huber", random_state=0).fit(np.vstack(SETS[::3]))
    np.testing.assert_allclose(atoms[:5], robust.archetypes_, atol=1e-5)
    frames = np.vstack([NEW, (NEW + NEW[::-1]) / 2])
    codes, own = simplex_encode(frames, atoms), np.arange(15).reshape(3, 5)
    residuals = [np.linalg.norm(frames - codes[:, c] @ atoms[c], axis=1) for c in own]
    winners = model.decision_function(frames[:, None]).argmax(axis=1)
    np.testing.assert_array_equal(winners, np.argmin(residuals, axis=0))


def test_dcr_is_a_forest_on_mean_codes_on_third_layer_atoms():
    model = small("dcr", n_trees=100).fit(SETS, LABELS)
    own, new = ((x - model.mean_) / model.scale_ for x in (np.vstack(SETS[::3]), NEW))
    deep = DeepArchetypalAnalysis((5, 5, 5), random_state=0).fit(own)
    np.testing.assert_allclose(model.coder_.atoms[:5], deep.dictionaries_[2], atol=1e-5)
    mean_code = simplex_encode(new, model.coder_.atoms).mean(axis=0, keepdims=True)
    assert len(model.forest_) == 100
    np.testing.assert_allclose(
        model.decision_function([NEW]), model.forest_.predict_proba(mean_code)
    )


def test_skm_centres_are_mean_directions_of_whitened_patches():
    model = small("skm").fit(SETS, LABELS)
    white = model.whitened(FRAMES)
    np.testing.assert_allclose(np.cov(white.T), np.eye(white.shape[1]), atol=1e-3)
    nearest = model.activations(FRAMES).argmax(axis=1)
    means = np.array([unit_rows(white)[nearest == k].sum(axis=0) for k in range(16)])
    np.testing.assert_allclose(model.centres_, unit_rows(means), atol=0.02)
    assert model.forest_.n_features_in_ == 2 * 16


def test_masked_nmf_keeps_the_background_out_of_the_birds_atoms():
    random = np.random.default_rng(0)
    wind, song = np.repeat(np.eye(2), 4, axis=1)
    empty = [random.random((30, 1)) * wind for _ in range(5)]
    birds = [random.random((30, 2)) @ [wind, song] for _ in range(5)]
    for seed in range(5):
        model = small("masked-nmf", n_atoms=1, n_shared=1, random_state=seed)
        model.fit(empty + birds, ["background"] * 5 + ["bird"] * 5)
        assert model.atom_classes_.tolist() == [1, -1]
        np.testing.assert_allclose(model.atoms_, [song / 2, wind / 2], atol=0.1)
    with pytest.raises(SettingError, match="without negative values"):
        model.fit(SETS, LABELS)


def test_idhs_atoms_are_less_coherent_than_plain_dictionary_learning_leaves_them(monkeypatch):
    def coherence():
        atoms = framewise.incoherent_dictionary(unit_rows(np.abs(FRAMES)), 20, silent)
        np.testing.assert_allclose(np.linalg.norm(atoms, axis=1), 1, atol=1e-5)
        return np.abs(atoms @ atoms.T - np.eye(20)).mean()

    pushed_apart = coherence()
    monkeypatch.setattr(framewise, "_DECORRELATION", 0)
    assert pushed_apart < 0.97 * coherence()


def test_idh_votes_for_the_training_frames_whose_supports_overlap_most():
    model = small("idh").fit(SETS, LABELS)
    classes = np.repeat(np.arange(18) % 3, list(map(len, SETS)))
    known, new = (
        [set(np.flatnonzero(row)) for row in model.supports(frames).toarray()]
        for frames in (FRAMES, NEW)
    )
    assert max(map(len, known)) <= 4
    for support, vote in zip(new, model.votes(NEW), strict=True):
        overlaps = np.array([len(support & other) for other in known])
        shares = np.bincount(classes, overlaps == overlaps.max()) / np.bincount(classes)
        np.testing.assert_allclose(vote, shares / shares.sum())


def test_the_network_has_three_hidden_layers_and_learns_what_no_plane_separates():
    frames = np.random.default_rng(0).normal(size=(600, 2))
    labels = frames.prod(axis=1) > 0
    model = small("nn").fit(frames[:400, None], labels[:400])
    assert [len(weights) for weights in model.network_.coefs_] == [2, 32, 32, 32]
    assert model.score(frames[400:, None], labels[400:]) > 0.9
