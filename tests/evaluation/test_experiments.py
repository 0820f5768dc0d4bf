import re

import pytest

import archesong
from archesong.errors import ArchesongError, Cancelled, SettingError
from archesong.evaluation import Protocol, search, vary, words
from archesong.evaluation.runner import Runner
from tests.evaluation.sets import CHEAP

# So narrow a kernel matches an example with itself alone.
HOPELESS = CHEAP | {"width": 1000}


def test_a_curve_has_a_point_a_value_and_method(pitches):
    options = {"settings": CHEAP, "protocol": Protocol(n_folds=2)}
    methods = ["aa-imk", "daa-imk"]
    widths = vary(pitches, "width", ["1", 1000], methods, **options)
    curves = widths.curves()
    assert re.search(r"From 1.0 to 1000.0, DAA-IMK changes by -.* beyond", words.conclusion(widths))
    assert list(curves) == methods
    for curve in curves.values():
        assert curve[1].value > 0.9 > curve[1000].value

    amounts = vary(pitches, "training_share", [0.3, 1], "aa-imk", **options)
    assert [run.n_trained for run in amounts.runs] == [6, 18, 6, 18]
    assert list(amounts.curves()["aa-imk"]) == [0.3, 1]


@pytest.mark.parametrize(
    ("varied", "values", "message"),
    [
        ("depth", None, "not a setting of min-hash"),
        ("set_size", None, "give the values"),
        ("training_share", [25], "from 0.001 to 1"),
    ],
)
def test_what_cannot_be_varied_is_refused(varied, values, message):
    with pytest.raises(SettingError, match=message):
        vary("no such folder", varied, values, "min-hash")


def test_a_search_chooses_on_validation_rows_and_its_choice_trains_a_model(pitches, monkeypatch):
    tested, run = [], Runner.run

    def watched(runner, plan, fold, *others):
        tested.append(set(plan.folds[fold].test))
        return run(runner, plan, fold, *others)

    monkeypatch.setattr(Runner, "run", watched)
    found = search(pitches, "aa-imk", {"width": [1, 1000], "C": [10, 100]}, settings=HOPELESS)
    validation = set(found.plan.validation)
    assert [trial.settings for trial in found.trials] == [
        {"width": 1000, "C": 10},
        {"width": 1, "C": 10},
        {"width": 1, "C": 100},
    ]
    assert tested[3:-3] == [validation] * 9
    assert not any(rows & validation for rows in tested[:3] + tested[-3:])
    assert found.difference(found.chosen.name, "aa-imk").low > 0
    assert "width=1.0, C=10.0" in words.conclusion(found)
    assert not found.cancelled

    classifier = archesong.train(pitches, **found.chosen.options).classifier
    assert (classifier.width, classifier.C, classifier.n_atoms) == (1, 10, 4)


def test_a_search_that_finds_nothing_better_keeps_the_start(pitches):
    found = search(pitches, "aa-imk", {"width": [1000]}, settings=CHEAP)
    assert found.candidates == (found.chosen,)
    assert "none scored higher" in words.conclusion(found)


def test_a_cancelled_search_keeps_its_best_so_far(pitches):
    cancelled = []

    def progress(fraction, message):
        if cancelled or "width 2" in message:
            cancelled.append(True)
            raise Cancelled

    found = search(pitches, "aa-imk", {"width": [1, 2]}, settings=HOPELESS, progress=progress)
    assert found.cancelled
    assert (len(found.trials), found.chosen.settings["width"]) == (2, 1)
    assert "not been tested" in words.conclusion(found)


def test_a_search_never_validates_on_a_separate_test_set(pitches):
    test = pitches.subset([0, 1, 12, 13, 24, 25])
    training = pitches.subset(row for row in range(36) if row % 12 > 1)
    plan = search(training, "aa-imk", {"C": [1]}, test=test, settings=CHEAP).plan
    assert len(plan.validation) and plan.validation.max() < 30
    assert plan.tested.tolist() == list(range(30, 36))


def test_a_search_needs_recordings_to_spare(pitches):
    with pytest.raises(ArchesongError, match="needs validation rows"):
        search(pitches.subset(row for row in range(36) if row % 12 < 4), "aa-imk")
