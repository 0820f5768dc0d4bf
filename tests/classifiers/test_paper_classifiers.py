import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from archesong.classifiers import IMKClassifier
from archesong.errors import Cancelled, SettingError
from archesong.model.methods import METHODS
from archesong.threads import limit_threads
from tests.classifiers.calls import calls

NAMES = "aa-imk", "aa-imk-simplex", "daa-imk", "daa-imk-simplex", "conv-codes", "min-hash"


@pytest.fixture(params=NAMES)
def classifier(request):
    return METHODS[request.param].classifier()


def test_it_learns_under_scikit_learns_cross_validation(classifier):
    assert cross_val_score(classifier, *calls(8, seed=0), cv=2).mean() > 0.9


def test_the_defaults_work_with_one_example_a_class_and_fewer_frames_than_atoms(classifier):
    classifier.fit(*calls(1, seed=0, lengths=(12, 15)))
    assert classifier.score(*calls(10, seed=1, lengths=(10, 30))) > 0.8


def test_single_frames_and_constant_examples_give_finite_scores(classifier):
    sets = [np.zeros((1, 4)), np.zeros((1, 4)), np.ones((50, 4))]
    scores = classifier.fit(sets, ["a", "b", "c"]).decision_function([*sets, 1e6 * np.eye(4)])
    assert np.isfinite(scores).all()
    assert scores[2].argmax() == 2


def test_scores_depend_neither_on_threads_nor_on_the_other_examples(classifier):
    (train, labels), (test, _) = calls(30, seed=0), calls(30, seed=1)
    classifier.set_params(n_atoms=8)
    with limit_threads(1):
        scores = clone(classifier).fit(train, labels).decision_function(test)
    with limit_threads(4):
        np.testing.assert_array_equal(classifier.fit(train, labels).decision_function(test), scores)
    np.testing.assert_allclose(classifier.decision_function(test[5:6]), scores[5:6], atol=1e-4)


def test_the_vectors_parts_add_up_to_the_scores(classifier):
    classifier.fit(*calls(4, seed=0))
    example = calls(1, seed=1)[0][0]
    parts, atoms = classifier.evidence(example)
    assert parts.shape == (len(example), 3)
    np.testing.assert_allclose(
        parts.sum(axis=0), classifier.decision_function([example])[0], atol=1e-4
    )
    assert (classifier.atom_classes_[atoms] == np.arange(3)).all()


def test_each_atom_comes_from_an_example_of_its_class(classifier):
    sets, labels = calls(4, seed=0)
    classifier.set_params(max_vectors=40).fit(sets, labels)
    examples, vectors = classifier.atom_origins_.T
    assert (labels[examples] == classifier.classes_[classifier.atom_classes_]).all()
    assert (vectors < np.array([len(each) for each in sets])[examples]).all()


def test_training_can_be_cancelled(classifier):
    def cancel_halfway(share, message):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        classifier.fit(*calls(2, seed=0), progress=cancel_halfway)


def test_a_setting_out_of_range_is_named(classifier):
    with pytest.raises(SettingError, match="n_atoms must be a whole number from 1 to 512"):
        classifier.set_params(n_atoms=0).fit(*calls(2, seed=0))


def test_the_imk_ignores_each_features_unit():
    (train, labels), (test, _) = calls(4, seed=0), calls(2, seed=1)
    units = np.float32(4) ** np.arange(-6, 6, dtype=np.float32)
    plain = IMKClassifier(4).fit(train, labels).decision_function(test)
    scaled = IMKClassifier(4).fit([x * units for x in train], labels)
    np.testing.assert_allclose(scaled.decision_function([x * units for x in test]), plain)


def test_the_imks_held_out_scores_are_at_chance_when_labels_only_follow_the_recording():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 3)
    recordings = 2 * random.normal(size=(60, 12))
    sets = [recordings[group] + 0.3 * random.normal(size=(10, 12)) for group in groups]
    model = IMKClassifier(4).fit(sets, groups % 2, groups)
    assert model.score(sets, groups % 2) > 0.95
    assert (model.held_out_.scores.argmax(axis=1) == groups % 2).mean() < 0.7
