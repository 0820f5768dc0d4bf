"""`archesong app`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from archesong.errors import BadFileError, SettingError
from archesong.preloading import import_engine
from archesong.samples import APP_FOLDER


def app(
    port: Annotated[int | None, typer.Option(help="By default the first free from 8501.")] = None,
    workspace: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where datasets and models are kept.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
    classroom: Annotated[
        bool,
        typer.Option(
            "--classroom", help="Serve the network; each visitor gets a private workspace."
        ),
    ] = False,
    publish: Annotated[
        Path | None, typer.Option(metavar="DATA", help="A dataset that the classroom may read.")
    ] = None,
) -> None:
    """Open the app."""
    from streamlit.web.cli import main as streamlit

    options: dict[str, object] = {"server.port": port, "server.headless": None if browser else True}
    if workspace:
        os.environ["ARCHESONG_WORKSPACE"] = str(workspace.resolve())
    if publish:
        if not classroom:
            raise SettingError("--publish goes with --classroom")
        if not publish.exists():
            raise BadFileError(publish, "no such file or folder")
        os.environ["ARCHESONG_PUBLISHED"] = str(publish.resolve())
    if classroom:
        import_engine()
        options |= {
            "server.address": "0.0.0.0",
            "server.maxUploadSize": 200,
            "client.showErrorDetails": "none",
        }
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    streamlit(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="archesong app")
