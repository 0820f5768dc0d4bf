"""`archesong train` and `archesong methods`."""

from pathlib import Path
from typing import Annotated

import typer

import archesong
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
from archesong.errors import BadFileError, SettingError


def train(
    data: Annotated[
        Path,
        typer.Argument(
            metavar="DATA", help="Class folders, annotated recordings, a zip of either, or a table."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")
    ],
    method: Annotated[str, typer.Option(metavar="NAME", help="See `archesong methods`.")] = "auto",
    front_end: FrontEndOption = None,
    embedding: EmbeddingOption = None,
    settings: SettingsOption = None,
    seed: SeedOption = 0,
    label_column: LabelColumnOption = None,
    excerpts: Annotated[
        bool, typer.Option(help="Keep short excerpts of the training audio, to explain labels.")
    ] = True,
) -> None:
    """Learn the classes of labelled recordings, and write a model."""
    from archesong.model import method_named

    if method_named(method).comparison_only:
        raise SettingError(f"{method} is for comparison only: use it with `archesong evaluate`")
    _require_free(output)
    dataset = archesong.load_dataset(data, label_column=label_column)
    with progress_bar() as progress:
        model = archesong.train(
            dataset,
            method,
            front_end=front_end,
            settings=parse_settings(settings, embedding),
            seed=seed,
            progress=progress,
        )
    model.save(output, excerpts=excerpts)
    for skipped in model.skipped:
        say(f"Skipped {skipped.file}: {skipped.cause}")
    low, high = model.front_end.band_
    say(
        f"Learnt {len(model.classes)} classes from {sum(model.example_counts):,} examples, "
        f"between {low:,.0f} and {high:,.0f} Hz. Wrote {output}."
    )
    raise typer.Exit(SOME_FAILED if model.skipped else 0)


def methods(
    name: Annotated[str | None, typer.Argument(help="A method whose settings to list.")] = None,
    front_end: FrontEndOption = None,
) -> None:
    """List the methods and front ends, or the settings of one method."""
    from archesong.model import FRONT_ENDS, METHODS, method_named

    if name:
        for key, setting in method_named(name).settings(front_end).items():
            default = "" if setting.default is None else setting.default
            typer.echo(f"{key}={default}\n    {setting.help} It is {setting.allowed}.")
        return
    for method in METHODS.values():
        typer.echo(f"{method.name:20}{method.summary}{' (evaluate only)' * method.comparison_only}")
    typer.echo(f"\nFront ends: {', '.join(FRONT_ENDS)}")


def _require_free(output: Path) -> None:
    """A slip such as `-o labels.csv` must not cost the user that file."""
    from archesong.model import MODEL_SUFFIX
    from archesong.model.model_file import is_model_file

    if output.is_dir():
        raise BadFileError(output, f"is a folder; name a file, such as birds{MODEL_SUFFIX}")
    holds_something = output.exists() and output.stat().st_size > 0
    if holds_something and output.suffix != MODEL_SUFFIX and not is_model_file(output):
        raise BadFileError(output, "exists and is not a model, so it is not overwritten")
