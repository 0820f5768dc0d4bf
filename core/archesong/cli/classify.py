"""`archesong classify`."""

from pathlib import Path
from typing import Annotated

import typer

import archesong
from archesong.cli.terminal import (
    NOTHING_DONE,
    SOME_FAILED,
    MovedEmbeddingOption,
    progress_bar,
    say,
)
from archesong.errors import ArchesongError


def classify(
    model_file: Annotated[Path, typer.Argument(metavar="MODEL", help="A file that `train` wrote.")],
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Recordings, folders or a table.")
    ],
    all_scores: Annotated[
        bool, typer.Option("--all-scores", help="Add a score:<class> column for each class.")
    ] = False,
    embedding: MovedEmbeddingOption = None,
) -> None:
    """Label recordings. Writes CSV to standard output, a row an input."""
    from archesong.model import predictions_csv

    model = archesong.load_model(model_file, embedding)
    with progress_bar() as progress:
        predictions = model.classify(inputs, progress)
    if not predictions:
        raise ArchesongError(f"there are no recordings in {', '.join(map(str, inputs))}")
    typer.echo(predictions_csv(predictions, model.classes if all_scores else None), nl=False)

    for reason in dict.fromkeys(answer.reason for answer in predictions if answer.reason):
        say(f"{sum(answer.reason == reason for answer in predictions)} unknown: {reason}")
    failed = [answer for answer in predictions if answer.error]
    for answer in failed:
        say(f"Could not read {answer.example.file}: {answer.error}")
    if failed:
        raise typer.Exit(NOTHING_DONE if len(failed) == len(predictions) else SOME_FAILED)
