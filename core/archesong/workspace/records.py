"""The workspace's JSON files, each of which states its format and version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from archesong.errors import BadFileError, newer_format
from archesong.files import atomic_write, unreadable


def write_record(path: Path, kind: str, fields: Mapping[str, Any], version: int = 1) -> None:
    record = {"format": f"archesong-{kind}", "version": version, **fields}
    with atomic_write(path) as file:
        file.write(json.dumps(record, indent=1).encode())


def read_record(path: Path, kind: str, version: int = 1) -> dict[str, Any]:
    """The fields of a file of this `kind`, whose version is at most `version`."""
    try:
        record = json.loads(path.read_bytes())
        known, newer = record["format"] == f"archesong-{kind}", record["version"] > version
    except OSError as error:
        raise unreadable(path, error) from error
    except (ValueError, KeyError, TypeError) as error:
        raise BadFileError(path, "is damaged") from error
    if not known:
        raise BadFileError(path, f"is not an Archesong {kind} file")
    if newer:
        raise newer_format(path)
    return record
