from functools import partial

import pytest

from archesong.errors import ArchesongError, Cancelled
from archesong.evaluation import evaluate
from archesong.workspace import Classroom, Workspace, evaluations
from archesong.workspace.datasets import open_dataset, store_dataset
from tests.evaluation.sets import CHEAP

OPTIONS = {"method": "aa-imk", "settings": CHEAP, "seed": 3}


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def dataset(workspace, pitches):
    return store_dataset(workspace, pitches, "Pitches")


def finished(workspace, name):
    job = workspace.jobs.get(name)
    assert job.wait(300)
    return job


def test_training_is_followed_by_a_check_with_the_same_settings(workspace, dataset):
    evaluations.start_training(workspace, dataset, "Model", OPTIONS)
    model = finished(workspace, "train").result
    assert finished(workspace, evaluations.check_job_name(model)).state == "done"
    check = evaluations.open_evaluation(Workspace(workspace.folder), model)
    assert (check.seed, check.settings["aa-imk"]["n_atoms"], len(check.runs)) == (3, 4, 5)

    first = check.plan.dataset.examples[0]
    evaluations.relabel(workspace, dataset, first, "low")
    assert evaluations.as_it_is_now(dataset, (first,)) == {first: open_dataset(dataset).examples[0]}
    assert open_dataset(dataset).examples[0].label == "low" != first.label

    workspace.models.delete(model)
    evaluations.start_check(workspace, model)
    assert finished(workspace, evaluations.check_job_name(model)).state == "failed"
    assert not model.folder.exists()


def test_a_cancelled_comparison_is_kept(workspace, dataset):
    def progress(fraction, message):
        if message.startswith("Fold 3"):
            raise Cancelled

    experiment = partial(evaluate, methods="aa-imk")
    options = {"settings": CHEAP}
    evaluations.run_evaluation(workspace, dataset, "Methods", experiment, options, progress)
    entry = workspace.evaluations.entries()[0]
    kept = evaluations.open_evaluation(workspace, entry)
    assert (entry.name, kept.cancelled, len(kept.runs)) == ("Methods: Pitches", True, 2)
    assert evaluations.dataset_of(workspace, entry) == dataset


def test_a_visitor_cannot_name_a_file_of_the_servers_as_a_setting(dataset):
    visitor, options = Classroom().workspace("visitor"), {"settings": {"embedding": __file__}}
    with pytest.raises(ArchesongError, match="closed to visitors"):
        evaluations.start_training(visitor, dataset, "Model", options)
    with pytest.raises(ArchesongError, match="closed to visitors"):
        evaluations.run_evaluation(visitor, dataset, "Methods", evaluate, options)
