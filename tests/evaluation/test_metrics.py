import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics as sk

from archesong.evaluation.metrics import (
    METRICS,
    Answers,
    by_class,
    estimate,
    paired_difference,
    point_value,
)


def answers_of(right, units=None):
    """Two classes in turn, answered rightly where `right` says."""
    rows = np.arange(len(right))
    said = np.where(right, rows % 2, 1 - rows % 2)
    return Answers(rows, rows % 2, rows if units is None else units, np.eye(2)[said])


def by_scikit_learn(answers, weight=None):
    true, said, scores = answers.targets, answers.predicted, answers.scores
    one_hot, options = np.eye(scores.shape[1])[true], {"sample_weight": weight}
    return {
        "accuracy": sk.accuracy_score(true, said, **options),
        "balanced_accuracy": sk.balanced_accuracy_score(true, said, **options),
        "macro_f1": sk.f1_score(true, said, average="macro", **options),
        "roc_auc": sk.roc_auc_score(one_hot, scores, **options),
        "average_precision": sk.average_precision_score(one_hot, scores, **options),
    }


@pytest.mark.parametrize("n_classes", [2, 5])
def test_every_metric_equals_scikit_learns_with_ties_and_weights(n_classes):
    random = np.random.default_rng(n_classes)
    targets = random.choice(n_classes, 300, p=softmax(np.arange(n_classes) / 2))
    # Eighths tie often, and add up exactly.
    scores = np.array([random.multinomial(8, softmax(np.eye(n_classes)[t])) / 8 for t in targets])
    answers = Answers(np.arange(300), targets, np.arange(300) // 5, scores)
    weights = random.integers(0, 3, (60, 1)).astype(float)
    plain, weighted = by_scikit_learn(answers), by_scikit_learn(answers, weights[answers.units, 0])
    for metric in METRICS:
        assert point_value(answers, metric) == pytest.approx(plain[metric])
        assert estimate([answers], metric).value == pytest.approx(plain[metric])
        parts = by_class(answers, metric, weights)
        total = parts.sum() if metric == "accuracy" else parts.mean()
        assert total == pytest.approx(weighted[metric])


def test_repeats_count_alike_whatever_their_size():
    repeats = [answers_of([True] * 10), answers_of([True, False] * 50)]
    assert estimate(repeats, "accuracy").value == pytest.approx(0.75)


def test_more_calls_from_the_same_recordings_do_not_narrow_the_interval():
    right = np.arange(20) % 4 > 0
    once = estimate([answers_of(right)], "accuracy")
    grouped = estimate([answers_of(right.repeat(30), np.arange(600) // 30)], "accuracy")
    apart = estimate([answers_of(right.repeat(30))], "accuracy")
    assert grouped == pytest.approx(once, abs=0.02)
    assert apart.high - apart.low < (grouped.high - grouped.low) / 4


def test_the_interval_covers_the_truth_where_recordings_differ():
    random, units = np.random.default_rng(0), np.arange(250) // 10
    covered = 0
    for _ in range(150):
        right = random.random(250) < random.beta(2.1, 0.9, 25)[units]
        _, low, high = estimate([answers_of(right, units)], "accuracy")
        covered += low <= 0.7 <= high
    assert 0.91 <= covered / 150 < 1


def test_no_mistake_on_a_few_recordings_is_not_certainty():
    value, low, high = estimate([answers_of([True] * 240, np.arange(240) // 20)], "accuracy")
    assert (value, high) == (1, 1)
    assert 0.65 < low < 0.8
    assert estimate([answers_of([True] * 9, np.zeros(9, int))], "accuracy") == (1, 0, 1)


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision"])
def test_a_ranking_is_undefined_for_one_class(metric):
    alone = Answers(np.arange(4), np.zeros(4, int), np.arange(4), np.full((4, 2), 0.5))
    assert np.isnan(estimate([alone], metric)).all()


@pytest.mark.parametrize(("n_better", "within_noise"), [(0, True), (4, True), (8, False)])
def test_a_difference_is_paired(n_better, within_noise):
    rows = np.arange(64)
    weaker, stronger = [answers_of(rows < 30)], [answers_of(rows < 30 + n_better)]
    difference = paired_difference(stronger, weaker, "accuracy")
    assert difference.value == pytest.approx(n_better / 64)
    assert difference.within_noise == within_noise
    # Their own intervals overlap in every case: only the pairing can tell.
    assert estimate(stronger, "accuracy").low < estimate(weaker, "accuracy").high


def test_a_lead_that_comes_from_one_recording_is_within_noise():
    rows = np.arange(400)
    weaker, stronger = (answers_of(rows < n, rows // 40) for n in (200, 240))
    assert paired_difference([stronger], [weaker], "accuracy").within_noise
