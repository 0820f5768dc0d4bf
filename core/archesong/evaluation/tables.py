"""An evaluation as tables of text, the same in pages, reports and the terminal."""

from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

import numpy as np

from archesong.datasets import Example
from archesong.datasets.loading import short_name
from archesong.evaluation.metrics import METRICS
from archesong.evaluation.outcomes import Judged, Outcome
from archesong.evaluation.results import Evaluation
from archesong.evaluation.splits import Plan
from archesong.evaluation.words import duration, percent_range, points_range, whole_percent

Table = list[dict[str, str]]

_CLASS_COLUMNS = {"recall": "Recall", "precision": "Precision", "f1": "F1"} | {
    name: METRICS[name] for name in ("roc_auc", "average_precision")
}


def comparison_table(evaluation: Evaluation, metric: str = "accuracy") -> Table:
    """A row a method: one metric, its paired difference from the leader's, and the times."""
    best, n_folds, rows = evaluation.best(metric), len(evaluation.plan.folds), []
    unfinished = any(len(outcome.runs) < n_folds for outcome in evaluation.methods.values())
    for name, outcome in ranked(evaluation, metric).items():
        row = {"Method": outcome.candidate.title}
        row[METRICS[metric]] = percent_range(outcome.metric(metric))
        if evaluation.grouped:
            whole = evaluation.grouped.methods.get(name)
            row["With groups whole"] = percent_range(whole.metric(metric)) if whole else ""
        if len(evaluation.methods) > 1:
            row["Against the best"] = "" if name == best else _against(evaluation, name, metric)
        if unfinished:
            row["Folds"] = f"{len(outcome.runs)} of {n_folds}"
        row["To train"] = duration(outcome.train_seconds)
        row["To classify"] = f"{duration(outcome.classify_seconds)} a clip"
        rows.append(row)
    return rows


def ranked(evaluation: Evaluation, metric: str) -> dict[str, Outcome]:
    """The methods, best first. Points of a curve stay in their order."""
    if evaluation.varied:
        return evaluation.methods
    return dict(sorted(evaluation.methods.items(), key=lambda each: -each[1].metric(metric).value))


def metrics_table(evaluation: Evaluation) -> Table:
    """A row a method, with every metric."""
    return [
        {"Method": outcome.candidate.title}
        | {METRICS[name]: percent_range(interval) for name, interval in outcome.metrics.items()}
        for outcome in ranked(evaluation, "accuracy").values()
    ]


def class_table(outcome: Outcome) -> Table:
    plan, rows = outcome.plan, []
    for target, (name, figures) in enumerate(outcome.per_class.items()):
        own = plan.targets == target
        row = {"Class": name, "Examples": f"{own.sum():,}"}
        row["Recordings or groups"] = f"{len(np.unique(plan.units[own])):,}"
        for key, title in _CLASS_COLUMNS.items():
            row[title] = "" if np.isnan(figures[key]) else f"{figures[key]:.0%}"
        rows.append(row | ({"Recall": "untestable"} if name in plan.untestable else {}))
    return rows


def clips_table(plan: Plan, clips: Iterable[Judged]) -> Table:
    folder = common_folder(plan)
    return [
        {
            "Recording": place_of(clip.example, folder),
            "Label": str(clip.example.label),
            "Taken for": clip.answer,
            "Confidence": whole_percent(clip.confidence),
        }
        for clip in clips
    ]


def skipped_table(plan: Plan) -> Table:
    folder, skipped = common_folder(plan), plan.dataset.skipped
    return [{"File": short_name(Path(each.file), folder), "Why": each.cause} for each in skipped]


def trials_table(evaluation: Evaluation) -> Table:
    """What a search tried, in order."""
    return [
        {name: str(value) for name, value in trial.settings.items()}
        | {"Balanced accuracy on validation rows": f"{trial.score:.1%}"}
        for trial in evaluation.trials
    ]


def common_folder(plan: Plan) -> Path:
    """Reports name recordings from here, as they are passed on to other people."""
    folders = {example.file.parent.parts for example in plan.dataset.examples}
    levels = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    return Path(*(names[0] for names in levels))


def place_of(example: Example, folder: Path) -> str:
    at = f" at {example.start:.2f} s" if example.marked else ""
    return short_name(example.file, folder) + at


def _against(evaluation: Evaluation, name: str, metric: str) -> str:
    difference = evaluation.difference(name, evaluation.best(metric), metric)
    if np.isnan(difference.value):
        return ""
    return points_range(difference) + ", within noise" * difference.within_noise
