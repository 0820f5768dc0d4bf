"""An evaluation for other programs: JSON and CSV, with settings, seed and versions."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from archesong.datasets.loading import short_name
from archesong.evaluation.metrics import METRICS
from archesong.evaluation.outcomes import Outcome
from archesong.evaluation.results import Evaluation
from archesong.evaluation.tables import common_folder, skipped_table
from archesong.evaluation.words import cautions, how_split
from archesong.spreadsheets import csv_text

_VERSION = 1


def report(evaluation: Evaluation) -> dict[str, Any]:
    """Every figure, as plain values. One that is not defined is None."""
    plan = evaluation.plan
    content = {
        "format": "archesong-report",
        "version": _VERSION,
        "dataset": {"name": plan.dataset.name, "id": evaluation.dataset_id},
        "classes": plan.classes,
        "split": {
            **asdict(plan.protocol),
            "description": how_split(plan),
            "grouped": not plan.leak,
            "leak": plan.leak,
            "folds": [
                {"name": fold.name, "train": len(fold.train), "test": len(fold.test)}
                for fold in plan.folds
            ],
        },
        "seed": evaluation.seed,
        "versions": evaluation.versions,
        "cancelled": evaluation.cancelled,
        "cautions": cautions(evaluation),
        "untestable": plan.untestable,
        "skipped": [{"file": row["File"], "cause": row["Why"]} for row in skipped_table(plan)],
        "failures": evaluation.failures,
        "best": evaluation.best(),
        "methods": {name: _method(evaluation, name) for name in evaluation.methods},
    }
    if grouped := evaluation.grouped:
        content["grouped"] = {name: _figures(each) for name, each in grouped.methods.items()}
    if evaluation.varied:
        content["varied"] = evaluation.varied
    if evaluation.trials:
        trials = [trial._asdict() for trial in evaluation.trials]
        content["search"] = {"chosen": evaluation.chosen.options, "trials": trials}
    return _plain(content)


def report_json(evaluation: Evaluation) -> str:
    return json.dumps(report(evaluation), indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def report_csv(evaluation: Evaluation) -> str:
    """The report with one value a row. `of` is the fold, class or method that it concerns."""
    columns = ["section", "method", "of", "name", "value", "low", "high"]
    rows = (dict(zip(columns, row, strict=False)) for row in _rows(report(evaluation)))
    return csv_text(columns, rows)


def answers_csv(evaluation: Evaluation) -> str:
    """Every answer on a test row, from which each figure can be computed again."""
    plan, folder = evaluation.plan, common_folder(evaluation.plan)
    columns = ["method", "fold", "file", "start", "end", "unit", "label", "answer", "unknown"]
    columns += [f"score:{name}" for name in plan.classes]

    def rows() -> Iterator[list[Any]]:
        for run in evaluation.runs:
            fold = plan.folds[run.fold]
            for row, scores, unknown in zip(fold.test, run.scores, run.unknown, strict=True):
                example = plan.dataset.examples[row]
                place = short_name(example.file, folder), example.start, example.end
                said = example.label, plan.classes[scores.argmax()], int(unknown)
                yield [run.candidate, fold.name, *place, plan.units[row], *said, *scores]

    return csv_text(columns, (dict(zip(columns, row, strict=True)) for row in rows()))


def _figures(outcome: Outcome) -> dict[str, Any]:
    metrics = outcome.metrics
    intervals = {name: [each.low, each.high] for name, each in metrics.items()}
    return {name: each.value for name, each in metrics.items()} | {"intervals": intervals}


def _method(evaluation: Evaluation, name: str) -> dict[str, Any]:
    outcome, best = evaluation.methods[name], evaluation.best()
    candidate, folder = outcome.candidate, common_folder(evaluation.plan)
    by_fold = {metric: outcome.by_fold(metric) for metric in METRICS}
    differences = {m: evaluation.difference(name, best, m) for m in METRICS if name != best}
    return _figures(outcome) | {
        "unknown_share": outcome.unknown_share,
        "train_seconds": outcome.train_seconds,
        "classify_seconds": outcome.classify_seconds,
        "method": candidate.method,
        "front_end": candidate.front_end,
        "settings": evaluation.settings[name],
        "training_share": candidate.training_share,
        "examples_per_class": candidate.examples_per_class,
        "against_best": {
            metric: each._asdict() | {"within_noise": each.within_noise}
            for metric, each in differences.items()
        },
        "folds": {
            fold: {"trained_on": run.n_trained} | {m: by_fold[m][fold] for m in METRICS}
            for fold, run in zip(by_fold["accuracy"], outcome.runs, strict=True)
        },
        "per_class": outcome.per_class,
        "confusion": outcome.confusion.tolist(),
        "suspects": [
            {
                "file": short_name(clip.example.file, folder),
                "start": clip.example.start,
                "label": clip.example.label,
                "answer": clip.answer,
                "confidence": clip.confidence,
            }
            for clip in outcome.suspects
        ],
    }


def _rows(content: dict[str, Any]) -> Iterator[tuple[Any, ...]]:
    methods = content["methods"]
    for section in ("methods", "grouped"):
        for method, figures in content.get(section, {}).items():
            for name, ends in figures["intervals"].items():
                yield section, method, "", name, figures[name], *ends
    for method, figures in methods.items():
        for name in ("unknown_share", "train_seconds", "classify_seconds"):
            yield "methods", method, "", name, figures[name]
        for name, each in figures["against_best"].items():
            ends = each["low"], each["high"]
            yield "against_best", method, content["best"], name, each["value"], *ends
        for section in ("folds", "per_class"):
            for of, values in figures[section].items():
                yield from ((section, method, of, *pair) for pair in values.items())
        for label, counts in zip(content["classes"], figures["confusion"], strict=True):
            said = zip(content["classes"], counts, strict=True)
            yield from (("confusion", method, label, *pair) for pair in said if pair[1])
        for name in ("front_end", "training_share", "examples_per_class"):
            yield "settings", method, "", name, figures[name]
        yield from (("settings", method, "", *pair) for pair in figures["settings"].items())
    for trial in content.get("search", {}).get("trials", ()):
        tried = " ".join(f"{name}={value}" for name, value in trial["settings"].items())
        yield "search", "", tried, "balanced_accuracy", trial["score"]
    yield from (("cautions", "", "", "", words) for words in content["cautions"])
    yield "split", "", "", "seed", content["seed"]
    for section in ("split", "dataset", "versions"):
        yield from ((section, "", "", k, v) for k, v in content[section].items() if k != "folds")


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, 10)
    return value
