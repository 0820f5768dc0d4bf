"""How well methods will do on recordings that they have not heard."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from archesong.datasets import Dataset, load_dataset
from archesong.errors import ArchesongError, Cancelled, SettingError
from archesong.evaluation.candidates import Candidate, Methods, as_candidates
from archesong.evaluation.protocol import Protocol
from archesong.evaluation.results import Evaluation
from archesong.evaluation.runner import Runner
from archesong.evaluation.splits import Plan, make_plan
from archesong.model import method_named
from archesong.model.training import require_two_classes
from archesong.progress import Progress, silent, stage

Source = Dataset | str | PathLike[str]

TEST_SET = "test set"
"""The name of the one fold of an evaluation on a separate test set."""

PREPARING = 0.05
"""The part of the progress that reading the recordings fills."""


def evaluate(
    dataset: Source,
    methods: Methods = "auto",
    *,
    protocol: Protocol | None = None,
    test: Source | None = None,
    front_end: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Evaluation:
    """Train and test each method on the same folds.

    Parameters
    ----------
    dataset : a `Dataset`, or a path that `load_dataset` takes
    methods : names in `METHODS`, or a `Candidate` where a method needs settings of its own
    protocol : by default five folds, with every recording and group on one side
    test : a separate test set. The methods then train on all of `dataset`, once.
    front_end, settings : for every method; each takes the settings that it has
    seed : the same seed gives the same folds and models

    A method that fails is named in `failures`, and the others carry on. If `progress` raises
    `Cancelled` once a run has finished, the result holds what has finished.
    """
    candidates = as_candidates(methods, front_end, settings)
    runner, plan = prepare(dataset, candidates, protocol, test, seed, stage(progress, 0, PREPARING))
    beside = plan.protocol.split == "by-call" and plan.protocol.beside_grouped
    middle = (1 + PREPARING) / 2 if beside else 1
    evaluation = runner.evaluation(plan, candidates, stage(progress, PREPARING, middle))
    if not beside or evaluation.cancelled:
        return evaluation
    try:
        grouped_plan = make_plan(plan.dataset, replace(plan.protocol, split="grouped"), runner.seed)
        grouped = runner.evaluation(grouped_plan, candidates, stage(progress, middle, 1))
    except Cancelled:
        return replace(evaluation, cancelled=True)
    except ArchesongError as error:
        return replace(evaluation, failures={**evaluation.failures, "grouped split": str(error)})
    return replace(evaluation, grouped=grouped, cancelled=grouped.cancelled)


def prepare(
    source: Source,
    candidates: Sequence[Candidate],
    protocol: Protocol | None,
    test: Source | None,
    seed: int,
    progress: Progress,
) -> tuple[Runner, Plan]:
    """Check the request, decode the recordings and make the folds."""
    protocol = protocol or Protocol()
    if test is not None:
        if protocol.split != "grouped" or protocol.n_folds or protocol.train_share:
            raise SettingError("a separate test set is the split: leave folds and shares out")
        protocol = replace(protocol, split="table")
    protocol = protocol.settled()
    method_named(candidates[0].method).build(seed=seed)  # refuses a seed that cannot work
    dataset = _loaded(source) if test is None else _with_test_set(_loaded(source), _loaded(test))
    runner = Runner(int(seed))
    dataset = runner.readable(dataset, candidates, stage(progress, 0, 0.8))
    require_two_classes(dataset.examples, dataset.skipped)
    return runner, make_plan(dataset, protocol, runner.seed, stage(progress, 0.8, 1))


def _loaded(source: Source) -> Dataset:
    return source if isinstance(source, Dataset) else load_dataset(source)


def _with_test_set(training: Dataset, test: Dataset) -> Dataset:
    known = {name.casefold() for name in training.classes}
    if known and not known & {name.casefold() for name in test.classes}:
        raise ArchesongError(
            f"The test set “{test.name}” has no example of any class of “{training.name}”."
        )
    sides = ("train",) * len(training.examples) + ("test",) * len(test.examples)
    examples, skipped = training.examples + test.examples, training.skipped + test.skipped
    return Dataset(examples, skipped, f"{training.name}, tested on {test.name}", {TEST_SET: sides})
