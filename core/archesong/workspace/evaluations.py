"""Evaluations in a workspace: each model's check, and the comparisons that were run."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from archesong.datasets import Example
from archesong.errors import ArchesongError, BadFileError
from archesong.evaluation import Evaluation, Protocol, evaluate
from archesong.evaluation.storing import load_evaluation, save_evaluation
from archesong.progress import Progress, silent
from archesong.workspace.datasets import dataset_to_learn, open_dataset, replace_examples
from archesong.workspace.models import train_model, training_options
from archesong.workspace.shelf import MAX_NAME_LENGTH, Entry
from archesong.workspace.workspace import SAMPLE_DATASET, Workspace

EVALUATION_FILE = "evaluation.npz"
"""In an evaluation's folder, and as its check in a model's."""

SAMPLE_METHODS = ("auto", "aa-imk", "daa-imk-simplex", "conv-codes", "min-hash")


def open_evaluation(workspace: Workspace, entry: Entry) -> Evaluation | None:
    """An entry's evaluation. None for a model that is not checked, or a sample not yet made."""
    file = entry.folder / EVALUATION_FILE
    if not file.is_file():
        return None
    try:
        return _read(file, workspace.folder, file.stat().st_mtime_ns)
    except BadFileError as error:
        raise BadFileError(f"The evaluation of “{entry.name}”", error.cause) from error


def run_evaluation(
    workspace: Workspace,
    dataset_entry: Entry,
    title: str,
    experiment: Callable[..., Evaluation],
    options: Mapping[str, Any],
    progress: Progress = silent,
) -> Entry:
    """Run `evaluate`, `vary` or `search` with `options`, and keep the result, whole or not."""
    workspace.require_room()
    dataset = dataset_to_learn(dataset_entry)
    evaluation = experiment(dataset, **with_local_paths(workspace, options), progress=progress)
    name = f"{title}: {dataset_entry.name}"[:MAX_NAME_LENGTH]
    with workspace.evaluations.draft() as draft:
        save_evaluation(evaluation, draft / EVALUATION_FILE, workspace.folder)
        facts = {"dataset": dataset_entry.name, "dataset_key": dataset_entry.key}
        return workspace.evaluations.add(draft, name, facts)


def start_training(
    workspace: Workspace, dataset: Entry, name: str, options: Mapping[str, Any]
) -> None:
    """Train a model in a job, and then check it in another: it can be used in the meantime."""
    options = with_local_paths(workspace, options)

    def work(progress: Progress) -> Entry:
        model = train_model(workspace, dataset, name, options=options, progress=progress)
        # With too many jobs running, the model is kept and the page offers the check.
        with suppress(ArchesongError):
            start_check(workspace, model)
        return model

    workspace.jobs.start("train", work, f"Training “{workspace.models.free_name(name)}”")


def start_check(workspace: Workspace, model: Entry) -> None:
    """Evaluate a model's method and settings on the dataset that it learnt from."""

    def work(progress: Progress) -> None:
        if (dataset := dataset_of(workspace, model)) is None:
            raise ArchesongError("The dataset that it learnt from is no longer in the workspace.")
        options = training_options(model)
        method = options.pop("method", model.facts["method"])
        evaluation = evaluate(dataset_to_learn(dataset), method, **options, progress=progress)
        # Saving into the folder of a model that has been deleted would bring half of it back.
        with workspace.models.changing(model):
            save_evaluation(evaluation, model.folder / EVALUATION_FILE, workspace.folder)

    workspace.jobs.start(check_job_name(model), work, f"Checking “{model.name}”")


def check_job_name(model: Entry) -> str:
    return f"check-{model.key}"


def make_sample(workspace: Workspace, entry: Entry, progress: Progress = silent) -> None:
    """Evaluate the sample calls for the sample model's check, or for the sample comparison."""
    is_check = entry.kind == workspace.models.kind
    evaluation = evaluate(
        open_dataset(SAMPLE_DATASET),
        "auto" if is_check else SAMPLE_METHODS,
        protocol=Protocol(n_folds=None if is_check else 4),
        progress=progress,
    )
    if evaluation.cancelled:
        progress(1, "")  # cancels again: half a sample would be shown for ever
    save_evaluation(evaluation, entry.folder / EVALUATION_FILE, workspace.commons.folder)


def dataset_of(workspace: Workspace, entry: Entry) -> Entry | None:
    """The dataset that a model or an evaluation was made from, if it is still there."""
    key = SAMPLE_DATASET.key if entry.read_only else entry.facts.get("dataset_key")
    return next((each for each in workspace.datasets.entries() if each.key == key), None)


def as_it_is_now(dataset: Entry, examples: tuple[Example, ...]) -> dict[Example, Example]:
    """For each evaluated example that the dataset still holds, the example with today's label."""
    # One stretch may be listed twice, under two labels: the one that is unchanged comes first.
    held = open_dataset(dataset).examples
    unchanged = {(example.place, example.label): example for example in held}
    by_place = {example.place: example for example in held}
    return {
        old: unchanged.get((old.place, old.label), by_place[old.place])
        for old in examples
        if old.place in by_place
    }


def relabel(workspace: Workspace, dataset: Entry, example: Example, label: str | None) -> None:
    replace_examples(workspace, dataset, {example: replace(example, label=label)})


def with_local_paths(workspace: Workspace, options: Mapping[str, Any]) -> dict[str, Any]:
    """`options`, with the one setting that names a file checked as any typed path is."""
    settings = dict(options.get("settings") or {})
    if settings.get("embedding"):
        settings["embedding"] = str(workspace.local_path(settings["embedding"]))
    return {**options, "settings": settings}


@lru_cache(maxsize=8)
def _read(file: Path, folder: Path, changed: int) -> Evaluation:
    return load_evaluation(file, folder)
