"""What a stored scan was made with, so that another model's results are never added to it."""

import hashlib
import io
import json
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from archesong.errors import BadFileError
from archesong.labels import is_background
from archesong.model import Model
from archesong.survey.database import SCAN_FILE, create, read_facts, transaction
from archesong.survey.events import DEFAULT_THRESHOLD

SCANNER_VERSION = 1
"""Raise it whenever the same model and audio would give other events."""


def model_file_bytes(model: Model) -> bytes:
    """The model's file, without its excerpts. Equal models give equal bytes."""
    with TemporaryDirectory() as folder:
        model.save(file := Path(folder, "model"), excerpts=False)
        return file.read_bytes()


def target_classes(model: Model) -> tuple[str, ...]:
    return tuple(label for label in model.classes if not is_background(label))


def open_or_create(folder: Path, model: Model, home: str = ".") -> None:
    """Make `folder` a scan by `model`, unless it is one. Raises if it is another's.

    `home` leads from `folder` to the folder that it is moved with, such as a workspace.
    """
    identity: dict[str, Any] = {
        "model": _model_id(model),
        "scanner": SCANNER_VERSION,
    }
    if not (folder / SCAN_FILE).exists():
        classes = target_classes(model)
        facts: dict[str, Any] = {
            "classes": classes,
            "band": model.front_end.band_,
            "thresholds": dict.fromkeys(classes, DEFAULT_THRESHOLD),
            "zone": None,
            "recorder_zone": None,
            "sites": "auto",
            "inputs": [],
            "home": home,
        }
        create(folder, identity | facts)
    with transaction(folder) as database:
        stored = read_facts(database)
    for fact, other in (("model", "another model"), ("scanner", "another version of Archesong")):
        if stored[fact] != identity[fact]:
            raise BadFileError(
                folder, f"holds a scan made with {other}, and the two may not mix: use a new folder"
            )


def _model_id(model: Model) -> str:
    """A digest of the model's content, whoever wrote it and wherever its network lies."""

    def essentials(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: each for name, each in fields.items() if not _is_incidental(name, each)}

    digest = hashlib.sha256()
    with zipfile.ZipFile(io.BytesIO(model_file_bytes(model))) as archive:
        for name in archive.namelist():
            content = archive.read(name)
            if name.endswith(".json"):
                content = json.dumps(json.loads(content, object_hook=essentials)).encode()
            digest.update(content)
    return digest.hexdigest()[:16]


def _is_incidental(name: str, value: object) -> bool:
    return name in ("written_by", "embedding") and isinstance(value, str)
