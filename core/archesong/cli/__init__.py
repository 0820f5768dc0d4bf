"""The `archesong` command. Commands import the engine when they run, so `--help` is instant."""

import gc
import io
import sys

import typer

from archesong import __version__
from archesong.cli.app import app
from archesong.cli.classify import classify
from archesong.cli.evaluate import evaluate
from archesong.cli.scan import scan
from archesong.cli.terminal import NOTHING_DONE, say
from archesong.cli.train import methods, train
from archesong.errors import ArchesongError

commands = typer.Typer(
    help=f"Archesong {__version__}: classify animal sounds from a handful of labelled recordings.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (app, train, classify, evaluate, scan, methods):
    commands.command()(command)


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and exit with its status."""
    # Importing the numerical libraries makes many objects, and next to no garbage.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        commands(arguments, prog_name="archesong")
    except ArchesongError as error:
        say(f"Error: {error}")
        sys.exit(NOTHING_DONE)
