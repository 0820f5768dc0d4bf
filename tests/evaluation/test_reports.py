import csv
import io
import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from archesong import __version__
from archesong.datasets import Dataset
from archesong.errors import BadFileError
from archesong.evaluation import (
    Protocol,
    answers_csv,
    evaluate,
    report,
    report_csv,
    report_json,
    words,
)
from archesong.evaluation.storing import load_evaluation, save_evaluation
from archesong.plots.evaluation import confusion_figure
from archesong.plots.report import report_html
from tests.evaluation.sets import CHEAP, recording, with_label

FIXTURES = Path(__file__).parents[1] / "fixtures"
NAMES = {"high": "=1+1", "low": "</script><img src=x>", "middle": "007"}


@pytest.fixture(scope="module")
def awkward(pitches):
    """Labels that are markup, one of them wrong, and a class that cannot be tested."""
    dataset = with_label(with_label(pitches, 0, "low"), 35, "rare")
    examples = tuple(replace(e, label=NAMES.get(e.label, e.label)) for e in dataset.examples)
    dataset = replace(dataset, examples=examples, name="<img src=y>")
    return evaluate(dataset, ["aa-imk", "min-hash"], protocol=Protocol(n_folds=3), settings=CHEAP)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_json_holds_the_figures_settings_seed_and_versions(awkward):
    content = json.loads(report_json(awkward))
    method, accuracy = content["methods"]["aa-imk"], awkward.methods["aa-imk"].metric("accuracy")
    assert [method["accuracy"], *method["intervals"]["accuracy"]] == pytest.approx(accuracy)
    assert (method["settings"]["n_atoms"], method["settings"]["depth"]) == (4, 1)
    assert (content["seed"], content["versions"]["archesong"]) == (0, __version__)
    assert list(content["untestable"]) == ["rare"]
    # The other call in its recording.
    assert any(text.startswith("No fold tested 1 of") for text in content["cautions"])
    assert method["per_class"]["rare"]["recall"] is None
    assert method["suspects"][0]["file"] == "high/0.wav"


def test_the_answers_give_the_figures_again_and_labels_stay_text(awkward):
    answers = [row for row in rows_of(answers_csv(awkward)) if row["method"] == "aa-imk"]
    figures = rows_of(report_csv(awkward))
    assert (figures[0]["method"], figures[0]["name"]) == ("aa-imk", "accuracy")
    right = np.mean([row["label"] == row["answer"] for row in answers])
    assert float(figures[0]["value"]) == pytest.approx(right) != 1
    assert {"seed", "archesong", "n_atoms"} <= {row["name"] for row in figures}
    cells = {cell for row in answers + figures for cell in row.values()}
    assert "'=1+1" in cells and "=1+1" not in cells


def test_the_html_needs_no_other_file_and_labels_stay_text(awkward):
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(report_html(awkward))
    assert not [tag for tag, attributes in tags if {"src", "href"} & attributes.keys()]
    assert [tag for tag, _ in tags].count("script") == 2
    assert NAMES["low"] in texts
    figures = [json.loads(a["data-figure"]) for _, a in tags if "data-figure" in a]
    assert len(figures) == 2 + 3 * len(awkward.methods)
    assert "<img" not in json.dumps(figures)
    assert any("Untestable" in text and "rare" in text for text in texts)
    assert any(f"archesong {__version__}" in text for text in texts)


def test_each_filled_cell_of_the_matrix_is_a_point_at_its_place(awkward):
    outcome = awkward.methods["aa-imk"]
    counts = np.zeros_like(outcome.confusion)
    for points in confusion_figure(outcome).data[1:]:
        counts[list(points.y), list(points.x)] = list(map(int, points.text))
    assert np.array_equal(counts, outcome.confusion)
    assert not np.array_equal(counts, counts.T)


def test_a_saved_evaluation_opens_alike_and_moves_with_its_recordings(pitches, tmp_path):
    evaluation = evaluate(pitches, "aa-imk", protocol=Protocol("by-call", 2), settings=CHEAP)
    home, file = pitches.examples[0].file.parents[1], tmp_path / "evaluation.npz"
    save_evaluation(evaluation, file, home)
    assert report(load_evaluation(file, home)) == report(evaluation)
    assert load_evaluation(file, tmp_path).plan.dataset.examples[0].file == tmp_path / "high/0.wav"

    file.write_bytes(file.read_bytes()[:-200])
    with pytest.raises(BadFileError, match=re.escape("evaluation.npz: is damaged")):
        load_evaluation(file, home)


def test_the_first_version_of_the_file_still_opens(tmp_path):
    evaluation = load_evaluation(FIXTURES / "evaluation-1.npz", tmp_path)
    expected = json.loads((FIXTURES / "evaluation-1.json").read_text("utf-8"))
    for part, each in (("by call", evaluation), ("grouped", evaluation.grouped)):
        for name, figures in expected[part].items():
            found = {metric: value for metric, (value, *_) in each.methods[name].metrics.items()}
            assert found == pytest.approx(figures)


def test_no_accuracy_is_claimed_for_classes_that_were_not_tested(awkward, tmp_path):
    assert words.headline(awkward.methods["aa-imk"]).endswith("for 3 of 4 classes")
    random = np.random.default_rng(0)
    examples = recording(tmp_path / "frog.wav", "frog", 1100, 2, random)
    for name in "ab":
        examples += recording(tmp_path / f"{name}.wav", "background", 4200, 2, random)
    (outcome,) = evaluate(Dataset(tuple(examples)), "aa-imk", settings=CHEAP).methods.values()
    assert "%" not in words.headline(outcome) + words.expectation(outcome)
