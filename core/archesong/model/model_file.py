"""The model file: a zip of plain arrays and a JSON header. Opening one runs none of its content."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import read_array, write_array

from archesong import __version__
from archesong.errors import BadFileError, newer_format
from archesong.files import atomic_write
from archesong.parts import Part

MODEL_SUFFIX = ".archesong"
FORMAT_VERSION = 1
MOST_MODEL_BYTES = 4_000_000_000

_FORMAT = "archesong-model"
_HEADER = "model.json"
_MOST_HEADER_BYTES = 10_000_000


def write_model_file(path: Path, content: Mapping[str, Any]) -> None:
    """Store JSON values, arrays and `Part`s, nested in any way."""
    arrays: dict[str, np.ndarray] = {}
    header = {
        "format": _FORMAT,
        "version": FORMAT_VERSION,
        "written_by": __version__,
        "model": {name: _encode(value, name, arrays) for name, value in content.items()},
    }
    if sum(array.nbytes for array in arrays.values()) > MOST_MODEL_BYTES:
        raise BadFileError(
            path, f"the model is over {MOST_MODEL_BYTES / 1e9:g} GB; use fewer atoms"
        )
    # ZipInfo's fixed date makes equal models equal files.
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, indent=1, allow_nan=False))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as entry:
                write_array(entry, array, allow_pickle=False)


def read_model_file(path: Path) -> dict[str, Any]:
    """What `write_model_file` was given."""
    if not path.is_file():
        raise BadFileError(path, "no such model file")
    with damage_reported(path), zipfile.ZipFile(path) as archive:
        unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked > MOST_MODEL_BYTES or archive.getinfo(_HEADER).file_size > _MOST_HEADER_BYTES:
            raise BadFileError(
                path, f"is larger than a model may be ({MOST_MODEL_BYTES / 1e9:g} GB)"
            )
        header = json.loads(archive.read(_HEADER))
        if header["format"] != _FORMAT:
            raise ValueError("it is in another format")
        if header["version"] > FORMAT_VERSION:
            raise newer_format(path)
        unread = set(archive.namelist())
        return {name: _decode(value, archive, unread) for name, value in header["model"].items()}


def is_model_file(path: Path) -> bool:
    """Whether `path` looks like a model, damaged or not."""
    return zipfile.is_zipfile(path) and zipfile.Path(path, _HEADER).exists()


@contextmanager
def damage_reported(path: Path) -> Iterator[None]:
    """Whatever a damaged file makes go wrong becomes one error that names it."""
    try:
        yield
    except BadFileError:
        raise
    except Exception as error:
        raise BadFileError(path, f"is damaged, or is not an Archesong model ({error})") from error


def _encode(value: Any, place: str, arrays: dict[str, np.ndarray]) -> Any:
    def each_of(values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: _encode(item, f"{place}/{name}", arrays) for name, item in values.items()}

    match value:
        case np.ndarray():
            arrays[f"{place}.npy"] = value
            return {"array": f"{place}.npy"}
        case Part():
            return {
                "part": type(value).__name__,
                "settings": each_of(value.get_params(deep=False)),
                "state": each_of({name: getattr(value, name) for name in value.stored}),
            }
        case dict():
            return {"entries": each_of(value)}
        case list() | tuple():
            return [_encode(item, f"{place}/{index}", arrays) for index, item in enumerate(value)]
        case np.generic():
            return value.item()
    return value


def _decode(value: Any, archive: zipfile.ZipFile, unread: set[str]) -> Any:
    def each_of(values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: _decode(item, archive, unread) for name, item in values.items()}

    match value:
        case {"array": name}:
            unread.remove(name)  # each is read once, so the size limit holds in memory too
            with archive.open(name) as entry:
                array = read_array(entry, allow_pickle=False)
            if array.dtype.kind == "f" and not np.isfinite(array).all():
                raise ValueError(f"{name} holds values that are not numbers")
            return array
        case {"part": name, "settings": settings, "state": state}:
            part = _kinds_of(Part)[name](**each_of(settings))
            part.check_settings()
            vars(part).update(each_of({name: state[name] for name in part.stored}))
            _check_layouts(part)
            part.restored()
            return part
        case {"entries": entries}:
            return each_of(entries)
        case list():
            return [_decode(item, archive, unread) for item in value]
    return value


def _check_layouts(part: Part) -> None:
    lengths: dict[str | int, int] = {}
    for name, (kinds, axes, _) in part.layouts.items():
        array = getattr(part, name)
        expected = tuple(
            axis if isinstance(axis, int) else lengths.setdefault(axis, length)
            for axis, length in zip(axes, array.shape, strict=True)
        )
        if array.dtype.kind not in kinds or array.shape != expected:
            raise ValueError(f"{name} has the wrong type or shape")
    for name, layout in part.layouts.items():
        array = getattr(part, name)
        if layout.indexes and ((array < 0) | (array >= lengths[layout.indexes])).any():
            raise ValueError(f"{name} points outside its {layout.indexes}")


def _kinds_of(base: type[Part]) -> dict[str, type[Part]]:
    """Our own subclasses of `base`, by name: all that a file may ask for."""
    kinds = {base.__name__: base} if base.__module__.startswith("archesong.") else {}
    for subclass in base.__subclasses__():
        kinds |= _kinds_of(subclass)
    return kinds
