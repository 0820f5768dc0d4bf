"""The classifier of `auto`, on synthetic vectors."""

import numpy as np
import pytest
from sklearn.base import clone

from archesong.archetypes import SimplexCoder
from archesong.classifiers import ConvCodeClassifier, FusionClassifier
from archesong.errors import SettingError
from archesong.model.calibration import Calibration
from archesong.sound.front_ends import View

CENTRES = np.random.default_rng(0).normal(size=(5, 30))


def view(vectors):
    return View(vectors.astype(np.float32), np.zeros(len(vectors)), 1.0)


def near(centre, random, spread=1.0):
    """A recording: its vectors share an offset of its own."""
    return centre + spread * (random.normal(size=30) + random.normal(size=(12, 30)))


def examples(n_each, seed, spread=1.0):
    random, labels = np.random.default_rng(seed), np.repeat(np.arange(4), n_each)
    return [near(CENTRES[label], random, spread) for label in labels], labels


def test_it_learns_plain_arrays_and_clones():
    fitted = clone(FusionClassifier(n_atoms=8, random_state=0)).fit(*examples(4, 1))
    assert fitted.score(*examples(10, 2)) > 0.9
    assert np.bincount(fitted.views_["vectors"].atom_classes_).tolist() == [8] * 4


def test_vectors_of_another_width_are_refused_until_it_is_fitted_on_them():
    X, y = examples(2, 1)
    narrow = [x[:, :5] for x in X]
    fitted = FusionClassifier(random_state=0).fit(X, y)
    with pytest.raises(SettingError, match="example 0 has 5 features, not 30"):
        fitted.predict(narrow)
    assert fitted.fit(narrow, y, noise=narrow[:1]).predict(narrow).shape == y.shape


@pytest.mark.parametrize("kind", [FusionClassifier, ConvCodeClassifier])
def test_a_joint_dictionary_beyond_memory_is_refused_before_any_atom_is_learnt(kind):
    X, reports = np.random.default_rng(0).normal(size=(40, 600, 3)), []
    with pytest.raises(SettingError, match="would have 20,480"):
        kind(n_atoms=512).fit(X, np.arange(40), progress=lambda *said: reports.append(said))
    assert not reports


def test_so_is_one_that_a_model_file_brings():
    with pytest.raises(SettingError, match="may have 16,000 atoms"):
        SimplexCoder(np.ones((16_001, 2)))


def test_held_out_scores_do_not_know_their_own_recording():
    random = np.random.default_rng(3)
    recordings = 3 * random.normal(size=(40, 30))
    X = [near(recording, random, 0.3) for recording in recordings for _ in range(2)]
    y, groups = np.repeat(np.arange(40) % 4, 2), np.repeat(np.arange(40), 2)
    fitted = FusionClassifier(random_state=0).fit(X, y, groups)
    assert fitted.score(X, y) == 1
    assert (fitted.held_out(X, y, groups).scores.argmax(axis=1) == y).mean() < 0.45


def test_the_view_that_tells_classes_apart_gains_trust():
    (X, y), random = examples(25, 4), np.random.default_rng(5)
    views = [{"modulations": view(near(0, random)), "peaks": view(x)} for x in X]
    useless, useful = FusionClassifier(random_state=0).fit(views, y).trust_.sum(axis=1)
    assert useful > useless


def test_the_parts_of_the_vectors_add_up_to_the_scores_and_point_at_the_class():
    X, y = examples(3, 6)
    views = [{"modulations": view(x), "peaks": view(x[:3, :9])} for x in X]
    fitted = FusionClassifier(random_state=0).fit(views, y)
    parts, atoms = fitted.evidence(views[0])
    np.testing.assert_allclose(parts.sum(axis=0), fitted.assess(views[:1]).scores[0], atol=1e-5)
    assert (y[fitted.atom_origins_[atoms, 0]] == np.arange(4)).all()
    assert (fitted.atom_origins_[atoms[12:], 1] >= 12).all()


def test_noise_is_unfamiliar():
    random = np.random.default_rng(7)
    noise = [near(CENTRES[4], random) for _ in range(12)]
    fitted = FusionClassifier(random_state=0).fit(*examples(4, 1), noise=noise[:8])
    assert fitted.assess(noise[8:]).familiarity.max() < 0
    assert fitted.assess(examples(3, 8)[0]).familiarity.mean() > 0.1


def test_confidence_matches_accuracy_on_new_recordings():
    (X, y), (new, truth) = examples(80, 9, spread=3), examples(150, 10, spread=3)
    fitted = FusionClassifier(random_state=0).fit(X, y)
    calibration = Calibration().fit(fitted, fitted.held_out_, y, np.ones(len(y), bool))
    chances = calibration.probabilities(fitted.assess(new).scores)
    accuracy = (chances.argmax(axis=1) == truth).mean()
    assert 0.4 < accuracy < 0.9
    assert chances.max(axis=1).mean() == pytest.approx(accuracy, abs=0.08)
