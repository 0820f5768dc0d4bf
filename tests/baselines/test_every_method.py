import subprocess
import sys

import numpy as np
import pytest

from archesong.datasets import load_dataset
from archesong.errors import Cancelled, SettingError
from archesong.evaluation import Protocol, evaluate
from archesong.model import METHODS, train
from archesong.samples import SAMPLE_CALLS
from archesong.threads import limit_threads
from tests.baselines.fitting import small
from tests.classifiers.calls import calls

NAMES = [name for name, method in METHODS.items() if method.comparison_only]


def spectra(*args, **options):
    sets, labels = calls(*args, **options)
    return [np.maximum(vectors, 0) for vectors in sets], labels


@pytest.fixture(scope="module")
def three_voices():
    dataset = load_dataset(SAMPLE_CALLS)
    voices = "falling whistler", "nasal caller", "rattling frog"
    return dataset.subset(i for i, each in enumerate(dataset.examples) if each.label in voices)


@pytest.fixture(scope="module")
def evaluation(three_voices):
    smaller = {"n_atoms": 8, "n_gaussians": 16, "most_components": 8, "n_units": 32, "n_trees": 30}
    settings = smaller | {"max_frames": 60, "n_components": 100}
    return evaluate(three_voices, NAMES, protocol=Protocol(n_folds=2), settings=settings)


def test_all_evaluate_well_above_chance_on_synthetic_calls(evaluation):
    assert evaluation.failures == {}
    accuracies = {name: evaluation.methods[name].metric("accuracy").value for name in NAMES}
    assert len(accuracies) == 17
    assert min(accuracies.values()) >= 0.7, accuracies


@pytest.mark.parametrize("name", NAMES)
def test_a_seed_gives_the_same_scores_on_any_number_of_threads(name):
    (sets, labels), (test, truth) = spectra(6, seed=0), spectra(4, seed=1, lengths=(10, 30))
    with limit_threads(1):
        scores = small(name).fit(sets, labels).decision_function(test)
    with limit_threads(3):
        model = small(name).fit(sets, labels)
        np.testing.assert_array_equal(model.decision_function(test), scores)
    np.testing.assert_allclose(model.decision_function(test[3:4]), scores[3:4], atol=1e-3)
    assert model.score(test, truth) > 0.8


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
def test_single_frames_and_constant_examples_give_finite_scores_quietly(name):
    sets = [np.zeros((1, 4)), np.eye(4)[:1], np.ones((20, 4))]
    model = small(name).fit(sets, ["a", "b", "c"])
    scores = model.decision_function([*sets, 100 * np.eye(4)])
    assert scores.shape == (4, 3)
    assert np.isfinite(scores).all()


@pytest.mark.parametrize("name", NAMES)
def test_training_can_be_cancelled(name):
    def cancel(share, message):
        raise Cancelled

    with pytest.raises(Cancelled):
        small(name).fit(*spectra(2, seed=0), progress=cancel)


def test_they_cannot_be_saved(three_voices, tmp_path):
    with pytest.raises(SettingError, match="for comparison only"):
        train(three_voices, "dtw").save(tmp_path / "model.archesong")


def test_the_method_table_does_not_load_them():
    check = "import sys, archesong.model; sys.exit('archesong.baselines.base' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
