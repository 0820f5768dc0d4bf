"""An evaluation as one file: numpy's zip of plain arrays, with a JSON header. No pickle."""

import json
import zlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from archesong.datasets import Dataset, Example, Skipped
from archesong.datasets.stored_paths import StoredPaths
from archesong.errors import BadFileError, newer_format
from archesong.evaluation.candidates import Candidate
from archesong.evaluation.outcomes import Run
from archesong.evaluation.protocol import Protocol
from archesong.evaluation.results import Evaluation, Trial
from archesong.evaluation.splits import Fold, Plan
from archesong.files import atomic_write, unreadable

_FORMAT, _VERSION = "archesong-evaluation", 1
_PLAIN_FIELDS = ("seed", "failures", "cancelled", "varied", "dataset_id", "settings", "versions")


def save_evaluation(evaluation: Evaluation, path: Path, folder: Path) -> None:
    """Recordings under `folder` are named from it, so that the two can move together."""
    dataset, arrays = evaluation.plan.dataset, dict[str, Any]()
    paths = StoredPaths(folder, folder)
    header = {
        "format": _FORMAT,
        "version": _VERSION,
        "name": dataset.name,
        "examples": [
            (paths.name(e.file), e.label, e.start, e.end, e.band) for e in dataset.examples
        ],
        "skipped": [(each.file, each.cause) for each in dataset.skipped],
        "main": _taken_apart(evaluation, "main", arrays),
        "grouped": evaluation.grouped and _taken_apart(evaluation.grouped, "grouped", arrays),
    }
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with atomic_write(path) as file:
        np.savez_compressed(file, **arrays)


def load_evaluation(path: Path, folder: Path) -> Evaluation:
    """What `save_evaluation` wrote. No recording is opened."""
    paths = StoredPaths(folder, folder)
    try:
        with np.load(path, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if header["format"] != _FORMAT:
                raise BadFileError(path, "is not an Archesong evaluation")
            if header["version"] > _VERSION:
                raise newer_format(path)
            examples = tuple(
                Example(Path(paths.path(file)), label, start, end, band and tuple(band))
                for file, label, start, end, band in header["examples"]
            )
            skipped = tuple(Skipped(*each) for each in header["skipped"])
            dataset = Dataset(examples, skipped, header["name"])
            main, grouped = (
                header[part] and _put_together(header[part], part, arrays, dataset)
                for part in ("main", "grouped")
            )
        return replace(main, grouped=grouped)
    except OSError as error:
        raise unreadable(path, error) from error
    except (BadZipFile, EOFError, LookupError, TypeError, ValueError, zlib.error) as error:
        raise BadFileError(path, "is damaged") from error


def _taken_apart(evaluation: Evaluation, part: str, arrays: dict[str, Any]) -> dict[str, Any]:
    plan = evaluation.plan
    for number, run in enumerate(evaluation.runs):
        arrays[f"{part}-scores-{number}"] = run.scores
        arrays[f"{part}-unknown-{number}"] = run.unknown
    return {name: getattr(evaluation, name) for name in _PLAIN_FIELDS} | {
        "protocol": asdict(plan.protocol),
        "units": plan.units.tolist(),
        "validation": plan.validation.tolist(),
        "folds": [(f.name, f.repeat, f.train.tolist(), f.test.tolist()) for f in plan.folds],
        "candidates": [asdict(candidate) for candidate in evaluation.candidates],
        "trials": evaluation.trials,
        "runs": [
            (run.candidate, run.fold, run.n_trained, run.train_seconds, run.classify_seconds)
            for run in evaluation.runs
        ],
    }


def _put_together(saved: dict[str, Any], part: str, arrays: Any, dataset: Dataset) -> Evaluation:
    folds = tuple(
        Fold(name, repeat, np.array(train), np.array(test))
        for name, repeat, train, test in saved["folds"]
    )
    units, validation = np.array(saved["units"]), np.array(saved["validation"], int)
    runs = tuple(
        Run(name, fold, arrays[f"{part}-scores-{n}"], arrays[f"{part}-unknown-{n}"], *facts)
        for n, (name, fold, *facts) in enumerate(saved["runs"])
    )
    return Evaluation(
        Plan(dataset, Protocol(**saved["protocol"]), units, folds, validation),
        tuple(Candidate(**each) for each in saved["candidates"]),
        runs,
        trials=tuple(Trial(*each) for each in saved["trials"]),
        **{name: saved[name] for name in _PLAIN_FIELDS},
    )
