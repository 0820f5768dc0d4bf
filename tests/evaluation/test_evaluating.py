import runpy
import time
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

import archesong
from archesong.archetypes import DeepArchetypalAnalysis
from archesong.classifiers import IMKClassifier
from archesong.cli import commands
from archesong.datasets import Dataset, Example, write_table
from archesong.errors import ArchesongError, Cancelled, SettingError
from archesong.evaluation import Candidate, Protocol, evaluate, report, words
from archesong.model import METHODS
from archesong.sound.front_ends import MfccFrontEnd
from tests.evaluation.sets import (
    CHEAP,
    individuals,
    only_backgrounds,
    recording,
    shuffled_by_recording,
    with_label,
)

TWO_FOLDS = Protocol(n_folds=2)


def count_calls(monkeypatch, owner, name, calls, key=None):
    original = getattr(owner, name)

    def counted(*arguments, **options):
        calls.append(key(*arguments) if key else name)
        return original(*arguments, **options)

    monkeypatch.setattr(owner, name, counted)


def test_labels_shuffled_by_group_give_chance(tmp_path):
    dataset = individuals(tmp_path)
    # One shuffle can follow the sounds by luck, so the mean of three is held to chance.
    shuffles = [shuffled_by_recording(dataset, seed) for seed in range(3)]
    outcomes = [archesong.evaluate(each).methods["auto"] for each in shuffles]
    for metric, chance in (("accuracy", 1 / 3), ("roc_auc", 1 / 2)):
        mean = np.mean([outcome.metric(metric).value for outcome in outcomes])
        assert mean == pytest.approx(chance, abs=0.15)
    assert any("may have learnt nothing" in words.expectation(outcome) for outcome in outcomes)

    # A leak would have shown.
    leaky = Protocol("by-call", n_folds=1, train_share=0.67, beside_grouped=False)
    assert evaluate(shuffles[0], protocol=leaky).methods["auto"].metric("accuracy").value > 0.65


def test_a_split_by_call_learns_the_background_and_a_grouped_one_cannot(tmp_path):
    protocol = Protocol("by-call", n_folds=2, train_share=0.6)
    settings = CHEAP | {"high_hz": 7300}
    by_call = evaluate(only_backgrounds(tmp_path), "aa-imk", protocol=protocol, settings=settings)
    assert by_call.methods["aa-imk"].metric("accuracy").low > 0.6
    grouped = by_call.grouped.methods["aa-imk"].metric("accuracy")
    assert grouped.low <= 1 / 4 <= grouped.high < 0.6
    assert "not grouped" in words.cautions(by_call)[0]
    assert not words.cautions(by_call.grouped)
    assert report(by_call)["split"]["grouped"] is False


@pytest.mark.parametrize(("labels", "metric"), [("abc", "accuracy"), ("ab", "roc_auc")])
def test_a_tables_own_splits_agree_with_the_scoring_script(shared_data, tmp_path, labels, metric):
    # Classes that overlap, and splits of unequal size, so that only the same answers agree.
    random = np.random.default_rng(0)
    examples = [
        example
        for n in range(30)
        for pitch in [2000 + 150 * (n % len(labels)) + random.normal(0, 120)]
        for example in recording(tmp_path / f"{n}.wav", labels[n % len(labels)], pitch, 2, random)
    ]
    splits = {
        "split1": tuple("train" if row < 30 else "test" for row in range(60)),
        "split2": tuple("test" if row < 18 else "train" if row >= 24 else "" for row in range(60)),
    }
    write_table(Dataset(tuple(examples), splits=splits), table := tmp_path / "table.csv")

    def in_this_process(*arguments):
        return (
            CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False).stdout
        )

    score = runpy.run_path(str(shared_data.parent / "score.py"))["score"]
    score.__globals__["archesong"] = in_this_process
    theirs = score(table, ["--method", "aa-imk", "--set", "n_atoms=4"])
    ours = evaluate(table, "aa-imk", protocol=Protocol("table"), settings=CHEAP)
    assert 40 < theirs < 99
    assert 100 * ours.methods["aa-imk"].metric(metric).value == pytest.approx(theirs, abs=1e-6)


def test_nothing_is_fitted_on_test_rows(pitches, tmp_path):
    """A fold's answer for a row is the same whatever else is tested with it."""
    training, test = pitches.subset(range(0, 36, 4)), pitches.subset(range(2, 36, 4))
    strangers = recording(tmp_path / "x.wav", "low", 250, 6, np.random.default_rng(0), [7000])
    crowded = replace(test, examples=test.examples + tuple(strangers))
    alone, together = (
        evaluate(training, "aa-imk", test=each, settings=CHEAP) for each in (test, crowded)
    )
    assert together.runs[0].scores[:9] == pytest.approx(alone.runs[0].scores, abs=1e-5)
    model = archesong.train(training, "aa-imk", settings=CHEAP)
    direct = [list(answer.scores.values()) for answer in model.classify(test)]
    assert alone.runs[0].scores == pytest.approx(np.array(direct), abs=1e-6)
    assert "separate set" in words.how_split(alone.plan)


def test_a_test_set_that_repeats_training_audio_says_so(pitches):
    evaluation = evaluate(pitches, "min-hash", test=pitches.subset([0, 12, 24]), settings=CHEAP)
    assert "not grouped: 100%" in words.cautions(evaluation)[0]


def test_shared_stages_run_once(pitches, monkeypatch):
    calls, vectors, decoded = [], [], []
    count_calls(monkeypatch, Example, "cut", decoded, key=lambda example, *_: example)
    count_calls(monkeypatch, MfccFrontEnd, "transform", vectors, key=lambda _, c: c.sound.sum())
    count_calls(monkeypatch, MfccFrontEnd, "fit", calls, key=lambda *_: "band")
    count_calls(monkeypatch, DeepArchetypalAnalysis, "fit", calls, key=lambda *_: "atoms")
    methods = ["aa-imk", "aa-imk-simplex", Candidate("aa-imk", {"C": 1}, name="soft")]
    evaluation = evaluate(pitches, methods, protocol=Protocol(n_folds=3), settings=CHEAP)
    assert len(evaluation.runs) == 9
    assert Counter(decoded) == Counter(pitches.examples)
    assert len(vectors) == len(set(vectors)) == 36
    assert Counter(calls) == {"band": 3, "atoms": 3 * len(pitches.classes)}

    alone = evaluate(pitches, methods[1], protocol=Protocol(n_folds=3), settings=CHEAP)
    shared = evaluation.methods[methods[1]].answers.scores
    assert np.array_equal(alone.methods[methods[1]].answers.scores, shared)


def test_vectors_beyond_the_budget_are_dropped_and_change_nothing(pitches, comparison, monkeypatch):
    calls = []
    count_calls(monkeypatch, MfccFrontEnd, "transform", calls)
    monkeypatch.setattr("archesong.evaluation.runner._SPARE_VECTOR_BYTES", -1)
    frugal = evaluate(pitches, "aa-imk", protocol=Protocol(n_folds=3), settings=CHEAP)
    assert len(calls) == 3 * 36
    scores = (each.methods["aa-imk"].answers.scores for each in (frugal, comparison))
    assert np.array_equal(*scores)


def test_each_method_is_charged_for_the_stages_that_it_shares(pitches, monkeypatch):
    # A clock that only fitting a band and describing a clip move.
    ticks = []
    count_calls(monkeypatch, MfccFrontEnd, "transform", ticks, key=lambda *_: 1)
    count_calls(monkeypatch, MfccFrontEnd, "fit", ticks, key=lambda *_: 100)
    monkeypatch.setattr(time, "perf_counter", lambda: sum(ticks))
    evaluation = evaluate(pitches, ["aa-imk", "daa-imk"], protocol=TWO_FOLDS, settings=CHEAP)
    assert {(run.train_seconds, run.classify_seconds) for run in evaluation.runs} == {(118, 18)}


def test_a_cancel_keeps_what_has_finished(pitches, comparison):
    def cancel_at(start):
        def progress(fraction, message):
            if message.startswith(start):
                raise Cancelled

        options = {"protocol": Protocol(n_folds=3), "settings": CHEAP, "progress": progress}
        return evaluate(pitches, ["aa-imk", "min-hash"], **options)

    stopped = cancel_at("Fold 2 of 3: Min-hash")
    assert [(run.candidate, run.fold) for run in stopped.runs] == [
        ("aa-imk", 0),
        ("min-hash", 0),
        ("aa-imk", 1),
    ]
    assert np.array_equal(stopped.runs[2].scores, comparison.runs[2].scores)
    assert stopped.cancelled and not comparison.cancelled
    assert "stopped early" in words.cautions(stopped)[0]
    first = [each.by_fold()["fold 1"] for each in stopped.methods.values()]
    assert stopped.difference("aa-imk", "min-hash").value == pytest.approx(first[0] - first[1])
    with pytest.raises(Cancelled):
        cancel_at("Fold 1")


def test_one_methods_failure_does_not_end_the_rest(pitches, monkeypatch):
    class Broken(IMKClassifier):
        def _fit(self, *_):
            raise MemoryError

    monkeypatch.setitem(METHODS, "broken", replace(METHODS["aa-imk"], classifier=Broken))
    evaluation = evaluate(pitches, ["broken", "aa-imk"], protocol=TWO_FOLDS, settings=CHEAP)
    assert list(evaluation.methods) == ["aa-imk"]
    assert len(evaluation.methods["aa-imk"].runs) == 2
    assert "MemoryError" in evaluation.failures["broken"]
    with pytest.raises(ArchesongError, match=r"broken: .*MemoryError"):
        evaluate(pitches, "broken")


def test_unreadable_and_unlabelled_examples_cost_no_other(pitches, tmp_path):
    extra = Example(tmp_path / "gone.wav", "low"), replace(pitches.examples[0], label=None)
    dataset = replace(pitches, examples=pitches.examples + extra)
    evaluation = evaluate(dataset, "aa-imk", protocol=TWO_FOLDS, settings=CHEAP)
    assert evaluation.methods["aa-imk"].confusion.sum() == 36
    assert [each.file for each in evaluation.plan.dataset.skipped] == [str(tmp_path / "gone.wav")]


def test_a_planted_wrong_label_is_suspected_and_opens_from_its_cell(pitches, comparison):
    assert not comparison.methods["aa-imk"].suspects
    dataset = with_label(pitches, 0, "low")
    outcome = evaluate(dataset, "aa-imk", settings=CHEAP).methods["aa-imk"]
    assert [(each.example, each.answer) for each in outcome.suspects] == [
        (dataset.examples[0], "high")
    ]
    assert [each.example for each in outcome.cell("low", "high")] == [dataset.examples[0]]
    assert ("low", "high", 1) in outcome.confusions()


def test_a_class_that_is_never_recognised_has_no_suspects(pitches):
    test = with_label(pitches.subset([0, 12]), 0, "stranger")
    evaluation = evaluate(pitches.subset(range(2, 36, 4)), "aa-imk", test=test, settings=CHEAP)
    (clip,) = evaluation.methods["aa-imk"].cell("stranger", "high")
    assert clip.confidence > 0.6 and not evaluation.methods["aa-imk"].suspects


def test_settings_go_to_the_methods_that_have_them(pitches):
    fractions = []
    evaluation = evaluate(
        pitches,
        ["aa-imk", "min-hash"],
        protocol=Protocol(n_folds=2, examples_per_class=2),
        settings={"n_atoms": "3", "C": "2"},
        progress=lambda fraction, message: fractions.append(fraction),
    )
    assert [each.settings for each in evaluation.candidates] == [
        {"n_atoms": 3, "C": 2},
        {"n_atoms": 3},
    ]
    assert {run.n_trained for run in evaluation.runs} == {6}
    assert min(fractions) >= 0 and max(fractions) == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "svm"}, "not a method"),
        ({"methods": []}, "1 to 200 methods"),
        ({"methods": "min-hash", "settings": {"C": 1}}, "'C' is not a setting of min-hash"),
        ({"methods": "aa-imk", "settings": {"depth": 0}}, "depth must be"),
        ({"methods": ["aa-imk", Candidate("aa-imk", {"C": 1})]}, "both named"),
        ({"seed": -1}, "the seed"),
        ({"test": "other", "protocol": Protocol(n_folds=3)}, "separate test set"),
    ],
)
def test_a_request_that_cannot_work_is_refused_before_any_file_is_read(options, message):
    with pytest.raises(SettingError, match=message):
        evaluate("no such folder", **options)
