from dataclasses import replace

from archesong import scan, train
from archesong.datasets import Dataset
from archesong.survey.retraining import retrain
from archesong.survey.verdicts import Verdict
from tests.scanning.fields import FROG, TRILLER, WHISTLER, write_field


def only_the_frog(calls, other):
    kept = (e for e in calls.examples if e.label in (FROG, other))
    return Dataset(tuple(e if e.label == FROG else replace(e, label="background") for e in kept))


def test_a_retrained_model_keeps_its_settings_and_widens_its_band_only_for_a_new_class(
    calls, tmp_path
):
    dataset = only_the_frog(calls, WHISTLER)
    model = train(dataset, settings={"n_atoms": 7}, seed=3)
    truth = write_field(file := tmp_path / "field.wav", 30, [(TRILLER, s) for s in range(2, 28, 3)])

    def after(answer, instead=""):
        said = [Verdict(file, *span, FROG, answer, (3000, 9000), instead) for _, *span in truth]
        return retrain(model, dataset, said)

    same = after("confirmed")
    assert (same.classifier.n_atoms, same.seed) == (7, 3)
    assert sum(same.example_counts) == sum(model.example_counts) + len(truth)
    assert same.front_end.band_ == model.front_end.band_
    assert after("rejected", TRILLER).front_end.band_[1] > model.front_end.band_[1]


def test_a_model_that_is_sure_of_its_one_target_leaves_near_misses_to_review(calls, tmp_path):
    model = train(only_the_frog(calls, WHISTLER))
    model.calibration.sharpness_ = 100.0
    write_field(file := tmp_path / "field.wav", 20, [(FROG, 2), ("creaking frog", 8)])
    events = scan(model, file, tmp_path / "scan").events()
    assert events["start"].round().tolist() == [2, 8]
    assert 0.99 > events["confidence"][0] > events["confidence"][1] > 0.02
