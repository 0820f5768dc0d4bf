"""`archesong evaluate`."""

import shlex
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from archesong.cli.terminal import (
    SOME_FAILED,
    EmbeddingOption,
    FrontEndOption,
    LabelColumnOption,
    SeedOption,
    SettingsOption,
    parse_settings,
    progress_bar,
    say,
)
from archesong.errors import BadFileError, Cancelled, SettingError
from archesong.files import atomic_write
from archesong.progress import Progress

if TYPE_CHECKING:
    from archesong.evaluation import Evaluation

_MOST_SUSPECTS = 10


def _option(panel: str, metavar: str | None, description: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=description, rich_help_panel=panel)


def evaluate(
    data: Annotated[
        Path,
        typer.Argument(help="Class folders, annotated recordings, a zip of either, or a table."),
    ],
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Repeat it to compare; `all` is every method."),
    ] = None,
    front_end: FrontEndOption = None,
    settings: SettingsOption = None,
    embedding: EmbeddingOption = None,
    seed: SeedOption = 0,
    label_column: LabelColumnOption = None,
    split: Annotated[
        str, _option("Split", "KIND", "grouped, by-call (as in the papers) or table.")
    ] = "grouped",
    folds: Annotated[int | None, _option("Split", "N", "5 if grouped, 3 by call.")] = None,
    train_share: Annotated[
        float | None, _option("Split", "X", "Train on this share, and test on the rest.")
    ] = None,
    validation_share: Annotated[
        float | None, _option("Split", "X", "Set this share aside first.")
    ] = None,
    examples_per_class: Annotated[
        int | None, _option("Split", "K", "Train on at most K examples of each class.")
    ] = None,
    test: Annotated[Path | None, _option("Split", "DATA", "A separate test set.")] = None,
    varied: Annotated[
        str | None,
        _option(
            "Experiments",
            "KEY[=A,B,...]",
            "Accuracy against depth, n_atoms, training_share, examples_per_class or any setting.",
            "--vary",
        ),
    ] = None,
    searching: Annotated[
        bool, _option("Experiments", None, "Choose C, width, atoms and depth.", "--search")
    ] = False,
    as_json: Annotated[
        bool, _option("Output", None, "Print the report as JSON.", "--json")
    ] = False,
    output: Annotated[
        Path | None,
        _option("Output", "FOLDER", "Write the report as HTML, JSON and CSV.", "--output", "-o"),
    ] = None,
) -> None:
    """Measure how well methods do on recordings that they have not heard."""
    from archesong import evaluation as engine
    from archesong.datasets import load_dataset
    from archesong.model import METHODS

    names = [name for given in method or [] for name in (METHODS if given == "all" else [given])]
    if searching and (varied or len(names) > 1):
        raise SettingError("--search takes one method, and no --vary")
    protocol = engine.Protocol(split, folds, train_share, validation_share, examples_per_class)
    protocol.settled()
    if output:
        _require_folder(output)
    dataset = load_dataset(data, label_column=label_column)
    options: dict[str, Any] = {
        "protocol": protocol,
        "test": test and load_dataset(test, label_column=label_column),
        "front_end": front_end,
        "settings": parse_settings(settings, embedding),
        "seed": seed,
    }
    with progress_bar() as bar, _stoppable(bar) as options["progress"]:
        if searching:
            result = engine.search(dataset, names[0] if names else engine.PAPERS_METHOD, **options)
        elif varied:
            key, _, values = varied.partition("=")
            key, listed = key.strip().replace("-", "_"), values.split(",") if values else None
            result = engine.vary(dataset, key, listed, names or engine.PAPERS_METHOD, **options)
        else:
            result = engine.evaluate(dataset, names or "auto", **options)

    source = [str(data), *(["--label-column", label_column] if label_column else [])]
    typer.echo(engine.report_json(result) if as_json else "\n\n".join(_text(result, source)))
    _warn(result, by_default=split == "grouped" and test is None)
    if output:
        _write_reports(result, output)
    if result.failures or result.cancelled or result.plan.dataset.skipped:
        raise typer.Exit(SOME_FAILED)


@contextmanager
def _stoppable(progress: Progress) -> Iterator[Progress]:
    """The first Ctrl-C cancels, which keeps what has finished. A second one interrupts."""
    stopped = threading.Event()

    def stop(*_: object) -> None:
        stopped.set()
        signal.signal(signal.SIGINT, previous)

    def report(fraction: float, message: str) -> None:
        if stopped.is_set():
            raise Cancelled("Stopped before anything had finished.")
        progress(fraction, message)

    previous = signal.signal(signal.SIGINT, stop)
    try:
        yield report
    finally:
        signal.signal(signal.SIGINT, previous)


def _text(evaluation: "Evaluation", source: list[str]) -> Iterator[str]:
    """`source` is the arguments that name the dataset."""
    from archesong.evaluation import tables, words

    yield words.conclusion(evaluation)
    yield words.how_split(evaluation.plan)
    yield _aligned(tables.comparison_table(evaluation))
    if len(evaluation.methods) == 1:
        (outcome,) = evaluation.methods.values()
        yield f"{words.expectation(outcome)}\n{words.weak_spots(outcome)}"
        yield _aligned(tables.class_table(outcome))
        if suspects := outcome.suspects:
            listed = _aligned(tables.clips_table(evaluation.plan, suspects[:_MOST_SUSPECTS]))
            yield f"Probably mislabelled ({len(suspects):,}):\n{listed}"
    yield _aligned(tables.metrics_table(evaluation))
    yield words.READING_THE_TABLE
    if evaluation.trials:
        yield _aligned(tables.trials_table(evaluation))
        chosen = evaluation.chosen
        command = ["archesong", "train", *source, "-o", "model.archesong"]
        command += ["--method", chosen.method, "--front-end", str(chosen.front_end)]
        command += [word for k, v in chosen.settings.items() for word in ("--set", f"{k}={v}")]
        yield f"To train the final model:\n{shlex.join([*command, '--seed', str(evaluation.seed)])}"


def _aligned(rows: list[dict[str, str]]) -> str:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _warn(evaluation: "Evaluation", by_default: bool) -> None:
    from archesong.evaluation.words import cautions

    for skipped in evaluation.plan.dataset.skipped:
        say(f"Skipped {skipped.file}: {skipped.cause}")
    for caution in cautions(evaluation):
        say(caution)
    if by_default and evaluation.plan.dataset.splits:
        say("The table has splits of its own, which were not used: --split table uses them.")


def _require_folder(folder: Path) -> None:
    """Before the work, not after it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadFileError(folder, f"cannot be used as a folder ({error.strerror})") from error


def _write_reports(evaluation: "Evaluation", folder: Path) -> None:
    from archesong.plots.report import REPORT_FILES, report_bytes

    for name in REPORT_FILES:
        with atomic_write(folder / name) as file:
            file.write(report_bytes(evaluation, name))
    say(f"Wrote {', '.join(REPORT_FILES)} to {folder}.")
