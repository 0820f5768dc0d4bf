import pytest

from archesong.datasets import Dataset
from archesong.errors import ArchesongError, Cancelled
from archesong.survey.checked import with_answers
from archesong.survey.verdicts import Verdict
from archesong.workspace import Workspace
from archesong.workspace.datasets import open_dataset, store_dataset
from archesong.workspace.models import train_model
from archesong.workspace.reviews import (
    open_survey,
    retrain_model,
    scan_again,
    verdict_store,
    verdicts_on,
)
from archesong.workspace.scans import create_scan, run_scan, scan_job
from tests.long_recordings import FROG, pond_at_night

BAND = (900.0, 2700.0)


def test_a_round_of_review_makes_a_new_model_and_outlives_the_old(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    known = pond_at_night(tmp_path / "known.wav", 45, seed=9, every=3)
    taught = Dataset(tuple(call for call in known if call.label in (FROG, "fast triller")))
    dataset = store_dataset(workspace, taught, "Frog")
    model = train_model(workspace, dataset, "Frog model")
    season = tmp_path / "season"
    calls = [
        call
        for seed, site in enumerate("ab")
        for call in pond_at_night(season / site / "night.wav", 30, seed, every=3)
    ]
    scan = run_scan(workspace, create_scan(workspace, model, [season], "May", zone="UTC-5"))
    with pytest.raises(ArchesongError, match="nothing new"):
        retrain_model(workspace, scan)

    survey = open_survey(scan)
    assert open_survey(scan) is survey
    survey.scan.set_sites({survey.files["file"][0]: "Alder pond"})
    survey = open_survey(scan)
    verdicts = [
        Verdict(c.file, c.start, c.end, FROG, "confirmed" if c.label == FROG else "rejected", BAND)
        for c in calls
        if c.label != "fast triller"
    ]
    verdict_store(workspace).add(verdicts)

    def cancel(fraction, message):
        raise Cancelled

    with pytest.raises(Cancelled):
        retrain_model(workspace, scan, cancel)
    assert len(workspace.datasets.entries()) == 2, "the sample and hers"

    better = retrain_model(workspace, scan)
    assert [e.name for e in workspace.models.entries()[:2]] == [
        "Frog model, reviewed",
        "Frog model",
    ]
    assert set(better.facts["classes"]) == {FROG, "fast triller", "background"}
    assert open_dataset(dataset).examples == taught.examples
    learnt = open_dataset(workspace.datasets.get(better.facts["dataset_key"])).examples
    assert {example.group for example in learnt[len(taught.examples) :]} == {"Alder pond", "b"}

    repeated = scan_again(workspace, scan, better)
    assert scan_job(workspace, repeated).wait(300)
    again = open_survey(repeated)
    workspace.models.delete(model)
    assert (again.scan.zone, again.files["site"].tolist()) == ("UTC-5", ["Alder pond", "b"])
    frogs = again.detections[again.detections["label"] == FROG]
    answers = with_answers(frogs, verdicts_on(workspace, again))["verdict"]
    assert (answers == "confirmed").sum() >= 0.75 * sum(call.label == FROG for call in calls)
    assert "rejected" not in set(answers)
    with pytest.raises(ArchesongError, match="not both in this workspace"):
        retrain_model(workspace, scan)
