"""An evaluation in plain sentences, for pages, reports and the terminal. They hold users' text."""

from collections.abc import Iterable, Iterator

import numpy as np

from archesong.evaluation.candidates import Candidate, title_of
from archesong.evaluation.evaluating import TEST_SET
from archesong.evaluation.metrics import METRICS, Interval
from archesong.evaluation.outcomes import Outcome
from archesong.evaluation.results import Evaluation
from archesong.evaluation.splits import Plan
from archesong.labels import is_background

VARIED_TITLES = {
    "depth": "Layers",
    "n_atoms": "Atoms a class",
    "training_share": "Share of the training examples",
    "examples_per_class": "Training examples a class",
}

READING_THE_TABLE = (
    "Brackets hold 95% intervals over recordings or groups. Differences are in points, on the same "
    "clips. Times leave out decoding."
)
SUSPECTS = (
    "Models that had not heard these clips took them firmly for another class. "
    "The model may be the one that is wrong, so listen before you relabel."
)

_MOST_NAMED, _MOST_TRENDS = 8, 4
_FEW_GROUPS = 10


def whole_percent(share: float) -> str:
    """Never rounded to none or to all."""
    return f"{min(max(share, 0.01), 0.99) if 1e-9 < share < 1 - 1e-9 else share:.0%}"


def percent_range(interval: Interval) -> str:
    """Such as "62.0% (55.1 to 68.4)"."""
    if np.isnan(interval.value):
        return "not defined"
    return f"{interval.value:.1%} ({100 * interval.low:.1f} to {100 * interval.high:.1f})"


def points_range(difference: Interval) -> str:
    """Such as "-3.1 (-7.0 to +0.8)"."""
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*(round(100 * each, 1) + 0 for each in difference))


def duration(seconds: float) -> str:
    if seconds < 0.1:
        return f"{1000 * seconds:.2g} ms" if seconds < 0.01 else f"{1000 * seconds:.0f} ms"
    return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:,.0f} s"


def headline(outcome: Outcome) -> str:
    """The first answer: how often it is right."""
    if _only_background(outcome):
        return "Too few recordings or sites to say how often it is right"
    accuracy, plan = outcome.metric("accuracy"), outcome.plan
    heard = "on calls from familiar recordings" if plan.leak else "on new recordings"
    if plan.untestable:
        heard += f", for {len(plan.classes) - len(plan.untestable)} of {len(plan.classes)} classes"
    return f"Right {whole_percent(accuracy.value)} of the time {heard}"


def _only_background(outcome: Outcome) -> bool:
    """Whether no call was tested, so that never answering would be right every time."""
    plan = outcome.plan
    return all(is_background(plan.classes[target]) for target in set(plan.targets[plan.tested]))


def expectation(outcome: Outcome) -> str:
    """What the headline is worth: its range, and what guessing would score."""
    if _only_background(outcome):
        return "Only background could be tested. Add calls from another recording or site."
    accuracy, counts = outcome.metric("accuracy"), outcome.confusion.sum(axis=1)
    guessing = counts.max() / counts.sum()
    more = "calls from the same recordings" if outcome.plan.leak else "recordings like these"
    words = (
        f"On more {more}, expect {accuracy.low:.0%} to {accuracy.high:.0%}. "
        f"Always answering with the commonest class would score {guessing:.0%}"
    )
    if accuracy.low > guessing:
        words += "."
    elif accuracy.value > (1 + guessing) / 2:
        words += ", and the test is too small to prove that it does better."
    else:
        words += ", so it may have learnt nothing."
    if (accuracy.low, accuracy.high) == (0, 1):
        words = "One recording or group cannot show how much that figure varies."
    if (balanced := outcome.metric("balanced_accuracy").value) < accuracy.value - 0.05:
        words += f" Rare classes fare worse: with every class counted alike it is {balanced:.0%}."
    if outcome.unknown_share >= 0.005:
        words += (
            f" This counts its best guess; for {outcome.unknown_share:.0%} of the clips it would "
            "rather have answered “unknown”."
        )
    return words


def weak_spots(outcome: Outcome) -> str:
    """Which classes need more examples, if any."""
    if not (mistakes := outcome.confusions()):
        only_background = _only_background(outcome)
        return "None of the background was mistaken." if only_background else "It made no mistake."
    label, answer, count = mistakes[0]
    total = outcome.confusion[outcome.plan.classes.index(label)].sum()
    words = f"Its commonest mistake: “{label}” taken for “{answer}”, {count:,} of {total:,} times."
    recalls = {name: row["recall"] for name, row in outcome.per_class.items()}
    if weak := sorted((name for name in recalls if recalls[name] < 0.5), key=recalls.__getitem__):
        words += f" Missed more often than not: {_named(weak)}."
    return words


def how_split(plan: Plan) -> str:
    """How the figures came about."""
    protocol, n_folds = plan.protocol, len(plan.folds)
    folds = f"{n_folds} fold{'s' * (n_folds > 1)}"
    if plan.folds[0].name == TEST_SET:
        words = "Trained once, and tested on a separate set"
    elif protocol.split == "table":
        words = f"The table's own split{'s' * (n_folds > 1)} ({_named(f.name for f in plan.folds)})"
    elif protocol.train_share:
        words = f"{folds}, each training on {protocol.train_share:.0%} and testing on the rest"
    else:
        words = f"Cross-validation in {folds}"
    words += ", split by call" * (protocol.split == "by-call")
    if protocol.examples_per_class:
        words += f", with at most {protocol.examples_per_class:,} of each class to train on"
    n_units = len(np.unique(plan.units[plan.tested]))
    words += f": {len(plan.tested):,} test examples from {n_units:,} "
    words += "recordings or groups." if n_units > 1 else "recording or group."
    if len(plan.validation):
        words += f" {len(plan.validation):,} more were set aside for validation."
    return words + " No recording or group was on both sides." * (not plan.leak)


def conclusion(evaluation: Evaluation, metric: str = "accuracy") -> str:
    """The one thing to take from any evaluation."""
    if evaluation.trials:
        return _search_result(evaluation)
    if len(evaluation.methods) > 1:
        return _ranking(evaluation, metric)
    ((name, outcome),) = evaluation.methods.items()
    answer = headline(outcome)
    words = f"{outcome.candidate.title}: {answer[0].lower()}{answer[1:]}"
    return f"{words}{_with_groups_whole(evaluation, name, 'accuracy')}."


def cautions(evaluation: Evaluation) -> list[str]:
    """All that a reader must know before quoting a figure."""
    plan, found = evaluation.plan, []
    if evaluation.cancelled:
        found.append("It was stopped early. The figures rest only on the folds that had finished.")
    if plan.leak:
        found.append(
            f"This split is not grouped: {whole_percent(plan.leak)} of the test examples share a "
            "recording, a group or their audio with a training example. A method can score by "
            "recognising the recording, so expect less on new ones."
        )
    for reason in dict.fromkeys(plan.untestable.values()):
        names = _named(name for name, why in plan.untestable.items() if why == reason)
        found.append(f"Untestable, as {reason}: {names}. No figure says how well it is recognised.")
    if plan.unlearnt:
        found.append(f"Tested but not trained on, and so counted wrong: {_named(plan.unlearnt)}.")
    testable = np.flatnonzero(np.isin(plan.targets, plan.targets[plan.tested]))
    never = len(np.setdiff1d(testable, np.concatenate([plan.tested, plan.validation])))
    if never and plan.protocol.split == "grouped" and not plan.protocol.train_share:
        found.append(
            f"No fold tested {never:,} of the examples: a rare class has nothing else to learn "
            "from than the recordings or groups that hold them."
        )
    if len(np.unique(plan.units[plan.tested])) < _FEW_GROUPS:
        found.append(f"With fewer than {_FEW_GROUPS} recordings or groups, the ranges are rough.")
    return found + [f"{name} failed: {why}" for name, why in evaluation.failures.items()]


def _ranking(evaluation: Evaluation, metric: str) -> str:
    """Which method leads, and which the data cannot tell from it."""
    best, methods = evaluation.best(metric), evaluation.methods
    title, value = methods[best].candidate.title, methods[best].metric(metric).value
    if np.isnan(value):
        return f"{METRICS[metric]} is not defined for these test rows."
    others = [name for name in methods if name != best]
    others.sort(key=lambda name: -methods[name].metric(metric).value)
    close = [name for name in others if evaluation.difference(name, best, metric).within_noise]
    words = f"{METRICS[metric]} is highest for {title}: {value:.1%}"
    words += f"{_with_groups_whole(evaluation, best, metric)}."
    if evaluation.varied:
        return " ".join([words, *list(_trends(evaluation, metric))[:_MOST_TRENDS]])
    if not close:
        return f"{words} Its lead over every other is beyond noise."
    if close == others:
        return f"{words} But no difference from it is beyond noise: the data cannot rank them."
    titles = _named(methods[name].candidate.title for name in close)
    return f"{words} Within noise of it: {titles}. The rest are clearly behind."


def _with_groups_whole(evaluation: Evaluation, name: str, metric: str) -> str:
    whole = evaluation.grouped and evaluation.grouped.methods.get(name)
    return f", and {whole.metric(metric).value:.1%} with groups whole" if whole else ""


def _trends(evaluation: Evaluation, metric: str) -> Iterator[str]:
    """For each curve, the change from its first value to its last."""
    curves: dict[str, list[Candidate]] = {}
    for outcome in evaluation.methods.values():
        curves.setdefault(evaluation.place(outcome.candidate)[0], []).append(outcome.candidate)
    for name, (first, *others) in curves.items():
        for last in others[-1:]:
            change = evaluation.difference(last.name, first.name, metric)
            yield (
                f"From {evaluation.place(first)[1]} to {evaluation.place(last)[1]}, "
                f"{title_of(name)} changes by {100 * change.value:+.1f} points, "
                f"{'within' if change.within_noise else 'beyond'} noise."
            )


def _search_result(evaluation: Evaluation) -> str:
    """What a search chose, and whether the test rows bear it out."""
    start, chosen, trials = evaluation.candidates[0], evaluation.chosen, evaluation.trials
    tried = f"Of {len(trials)} settings tried on the validation rows"
    if chosen == start:
        return f"{tried}, none scored higher than the starting ones."
    best = max(trials, key=lambda trial: trial.score)
    words = f"{tried}, the best was {', '.join(f'{k}={v}' for k, v in best.settings.items())}."
    if chosen.name not in evaluation.methods:
        return f"{words} It has not been tested."
    gain = evaluation.difference(chosen.name, start.name)
    verdict = "which is within noise" if gain.within_noise else "which is beyond noise"
    return (
        f"{words} On the test rows it changes accuracy by {points_range(gain)} points, {verdict}."
    )


def _named(names: Iterable[str]) -> str:
    listed = list(names)
    more = len(listed) - _MOST_NAMED
    between = "; " if any("," in name for name in listed) else ", "
    return between.join(listed[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
