"""The copy of BirdNET's network that a workspace keeps, so that it is brought in only once."""

import hashlib
from pathlib import Path

from archesong.errors import ArchesongError, BadFileError
from archesong.files import atomic_write
from archesong.sound.birdnet import open_network
from archesong.workspace.uploads import Upload, check_limits
from archesong.workspace.workspace import Workspace

_FOLDER = "birdnet"


def kept_network(workspace: Workspace) -> Path | None:
    """The network that was brought in last. Earlier ones stay, for the models that use them."""
    files = (workspace.folder / _FOLDER).glob("*.tflite")
    return max(files, key=lambda file: file.stat().st_mtime_ns, default=None)


def network_with(digest: str, workspace_folder: Path) -> Path | None:
    """The kept network that has this SHA-256, wherever the workspace lies today."""
    files = (workspace_folder / _FOLDER).glob("*.tflite")
    return next((file.resolve() for file in files if digest.startswith(file.stem)), None)


def keep_network(workspace: Workspace, upload: Upload) -> Path:
    """Store a `.tflite` file, if it runs as BirdNET 2.4 does."""
    if workspace.is_visitor:
        raise ArchesongError("A classroom does not offer BirdNET's network.")
    check_limits(workspace, [upload])
    digest = hashlib.sha256(upload.content).hexdigest()[:12]
    file = workspace.folder / _FOLDER / f"{digest}.tflite"
    unchecked = file.with_suffix(".unchecked")
    with atomic_write(unchecked) as output:
        output.write(upload.content)
    try:
        open_network(unchecked)
    except BadFileError as error:
        unchecked.unlink()
        raise BadFileError(upload.name, error.cause) from error
    return unchecked.replace(file)
