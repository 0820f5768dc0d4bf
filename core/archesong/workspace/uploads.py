"""Files that come from a browser. Their names are the sender's and are never trusted."""

import hashlib
import re
import shutil
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path, PurePath, PureWindowsPath
from typing import NamedTuple
from uuid import uuid4

from archesong.datasets import safe_relative_path
from archesong.errors import ArchesongError
from archesong.files import atomic_write
from archesong.workspace.workspace import Workspace

MAX_FILES = 5_000
MAX_BYTES = 2_000_000_000
CLIPS_KEPT = 8

_UPLOAD_FOLDER = re.compile(r"upload-[0-9a-f]{12}")


class Upload(NamedTuple):
    """A file's path on the sender's side, and its content."""

    name: str
    content: bytes


def check_limits(workspace: Workspace, uploads: Sequence[Upload]) -> None:
    size = sum(len(upload.content) for upload in uploads)
    if len(uploads) > MAX_FILES or size > MAX_BYTES:
        raise ArchesongError(
            f"One upload may hold {MAX_FILES:,} files and {MAX_BYTES / 1e9:g} GB. "
            "Upload a part at a time, or name a local folder."
        )
    workspace.require_room(size)


def new_upload_folder(parent: Path) -> Path:
    return parent / f"upload-{uuid4().hex[:12]}"


def save_upload(folder: Path, upload: Upload) -> Path:
    """Write a file below `folder`, under the nearest name that is safe and not yet in use."""
    target = unused(folder / safe_relative_path(upload.name))
    with atomic_write(target) as file:
        file.write(upload.content)
    return target


def unused(path: Path) -> Path:
    """`path`, numbered if something lies there."""
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
    return next(candidate for candidate in chain([path], numbered) if not candidate.exists())


def keep_clip(workspace: Workspace, upload: Upload) -> Path:
    """Put a recording on disk for a while, in a place that depends on its name and content."""
    clips = workspace.folder / "cache" / "clips"
    digest = hashlib.sha256(upload.content)
    digest.update(upload.name.encode())
    folder = clips / f"upload-{digest.hexdigest()[:12]}"
    if kept := [file for file in folder.glob("*") if file.suffix != ".partial"]:
        return kept[0]
    for old in sorted(clips.glob("*"), key=lambda old: -old.stat().st_mtime)[CLIPS_KEPT - 1 :]:
        shutil.rmtree(old, ignore_errors=True)
    check_limits(workspace, [upload])
    return save_upload(folder, upload._replace(name=PureWindowsPath(upload.name).name))


def shown_name(file: str | PurePath) -> str:
    """A file as its owner knows it: the path that was uploaded, or else its folder and name."""
    parts = PurePath(file).parts
    uploaded = [index for index, part in enumerate(parts) if _UPLOAD_FOLDER.fullmatch(part)]
    if uploaded:
        return "/".join(parts[uploaded[-1] + 1 :]) or "the upload"
    return "/".join(parts[-2:]) if PurePath(file).is_absolute() else str(file)
