"""What the commands share: options, messages on standard error, and exit statuses."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from archesong.errors import SettingError
from archesong.progress import Progress, silent

SOME_FAILED = 1
NOTHING_DONE = 2

FrontEndOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="A front end other than the method's own.")
]
SettingsOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A setting; see `archesong methods NAME`."),
]
EmbeddingOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="BirdNET 2.4's .tflite, as a pretrained front end."),
]
MovedEmbeddingOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Where the model's BirdNET network is, if it has moved."),
]
SeedOption = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.")]
LabelColumnOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of labels, where it is not evident.")
]


def say(message: str) -> None:
    """Tell the user something, apart from the results."""
    typer.echo(message, err=True)


def parse_settings(pairs: list[str] | None, embedding: Path | None = None) -> dict[str, str]:
    """The `--set` and `--embedding` options as a dictionary."""
    settings = {"embedding": str(embedding)} if embedding else {}
    for pair in pairs or []:
        name, equals, value = pair.partition("=")
        if not equals:
            raise SettingError(f"a setting is written KEY=VALUE, not {pair!r}")
        settings[name.strip().replace("-", "_")] = value.strip()
    return settings


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A callback that draws on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, markup, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda done, message: bar.update(
            task, completed=done, description=markup.escape(message)
        )
