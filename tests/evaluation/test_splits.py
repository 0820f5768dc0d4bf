import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from archesong.datasets import Dataset, Example
from archesong.errors import ArchesongError, SettingError
from archesong.evaluation import Protocol
from archesong.evaluation.splits import make_plan
from archesong.evaluation.words import how_split
from tests.recordings import chirps, write


def listed(rows):
    """A dataset of (file, label, group). Splitting needs no audio."""
    return Dataset(
        tuple(
            Example(Path(f"{file}.wav"), label, number, number + 1, group=group)
            for number, (file, label, group) in enumerate(rows)
        )
    )


def even(n_files=10, n_calls=3):
    return listed((f"{c}{f}", c, "") for c in "abc" for f in range(n_files) for _ in range(n_calls))


@given(
    rows=st.lists(
        st.tuples(
            st.integers(0, 24), st.sampled_from("abc"), st.sampled_from(["", "", "", *"xyz"])
        ),
        min_size=8,
        max_size=40,
    ),
    train_share=st.sampled_from([None, 0.1, 0.5, 0.9]),
    validation_share=st.sampled_from([0, 0.25]),
    seed=st.integers(0, 9),
)
def test_no_file_or_group_is_on_two_sides(rows, train_share, validation_share, seed):
    dataset = listed(rows)
    try:
        plan = make_plan(dataset, Protocol("grouped", 3, train_share, validation_share), seed)
    except ArchesongError:
        assume(False)
    for fold in plan.folds:
        sides = fold.train, fold.test, plan.validation
        assert sorted(np.concatenate(sides)) == list(range(len(rows)))
        for shared in ("file", "group"):
            kept = [{getattr(dataset.examples[row], shared) for row in side} for side in sides]
            assert sum(map(len, kept)) == len(set.union(*kept))
        assert set(plan.targets[fold.train]) == set(plan.targets)
    assert plan.leak == 0


def test_cross_validation_tests_every_row_once_and_follows_the_seed():
    def tests(seed):
        return [fold.test.tolist() for fold in make_plan(even(), Protocol(), seed).folds]

    assert sorted(row for test in tests(0) for row in test) == list(range(90))
    assert [len(test) for test in tests(0)] == [18] * 5
    assert tests(0) == tests(0) != tests(1)


def test_a_copy_under_another_name_stays_with_its_original(tmp_path):
    files = [write(tmp_path / f"{n}.wav", chirps(0.2, seed=n)) for n in range(8)]
    files += [shutil.copy(file, tmp_path / f"copy of {file.name}") for file in files]
    dataset = Dataset(tuple(Example(file, "ab"[n % 2]) for n, file in enumerate(files)))
    for fold in make_plan(dataset, Protocol(n_folds=4)).folds:
        assert not set(fold.train % 8) & set(fold.test % 8)


def test_the_papers_protocol_takes_a_tenth_and_three_separate_thirds():
    plan = make_plan(even(), Protocol("by-call"))
    assert np.bincount(plan.targets[plan.validation]).tolist() == [3, 3, 3]
    assert [(len(fold.train), len(fold.test)) for fold in plan.folds] == [(27, 54)] * 3
    assert len({row for fold in plan.folds for row in fold.train}) == 81
    assert plan.leak > 0.3
    assert "both sides" not in how_split(plan)

    other = make_plan(even(), Protocol("by-call", 1, train_share=0.5, validation_share=0.2))
    assert (len(other.validation), len(other.folds[0].train)) == (18, 36)


def test_a_class_with_one_recording_is_learnt_and_named_as_untestable():
    dataset = Dataset(even().examples + listed([("only", "rare", "")] * 4).examples)
    plan = make_plan(dataset, Protocol())
    assert plan.untestable == {"rare": "it has only one recording or group"}
    assert all({90, 91, 92, 93} <= set(fold.train) for fold in plan.folds)


def test_one_recording_cannot_be_tested_and_the_message_says_what_would():
    dataset = listed([("night", label, "") for label in "ab" * 6])
    with pytest.raises(ArchesongError, match="Add examples from other recordings"):
        make_plan(dataset, Protocol())
    assert make_plan(dataset, Protocol("by-call")).leak == 1


def test_a_tables_splits_are_followed_and_their_leak_is_measured():
    sides = {"split1": ("train", "train", "test", "test", ""), "split2": ("train",) * 5}
    rows = [(1, "a", ""), (2, "b", ""), (1, "a", ""), (3, "c", ""), (4, "b", "")]
    plan = make_plan(Dataset(listed(rows).examples, splits=sides), Protocol("table"))
    (fold,) = plan.folds
    assert (fold.name, fold.train.tolist(), fold.test.tolist()) == ("split1", [0, 1], [2, 3])
    assert (plan.leak, plan.unlearnt, list(plan.untestable)) == (0.5, ("c",), ["b"])
    with pytest.raises(ArchesongError, match="no split of its own"):
        make_plan(even(), Protocol("table"))


def test_less_training_data_is_a_part_of_more():
    plan = make_plan(even(), Protocol())
    fold = plan.folds[0]
    few, half = plan.thinned(fold, 1, 2, seed=0), plan.thinned(fold, 0.5, None, seed=0)
    assert np.bincount(plan.targets[few]).tolist() == [2, 2, 2]
    assert np.bincount(plan.targets[half]).tolist() == [12, 12, 12]
    assert set(few) < set(half) < set(fold.train)
    assert len(plan.thinned(fold, 0.001, None, seed=0)) == 3


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"split": "random"}, "one of grouped, by-call, table"),
        ({"n_folds": 1}, "at least 2 folds"),
        ({"n_folds": 5000}, "from 1 to 50"),
        ({"train_share": 33}, "from 0.01 to 0.95"),
        ({"examples_per_class": 0}, "examples_per_class"),
        ({"split": "table", "train_share": 0.5}, "leave train_share out"),
    ],
)
def test_a_protocol_that_cannot_work_is_refused(given, message):
    with pytest.raises(SettingError, match=message):
        Protocol(**given).settled()
