"""Zips, unpacked within limits and never outside their folder."""

import hashlib
import lzma
import re
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath

from platformdirs import user_cache_path

from archesong.datasets.dataset import Skipped
from archesong.datasets.folders import MAX_FILES
from archesong.errors import BadFileError
from archesong.files import atomic_write, unreadable
from archesong.progress import Progress, silent
from archesong.sound.decoding import is_clutter

MAX_UNPACKED_BYTES = 50 * 10**9
# Recordings shrink by less than ten times; only digital silence and attacks shrink by this much.
MAX_RATIO, _RATIO_APPLIES_FROM = 200, 500 * 10**6
_MAX_DEPTH = 32
_UTF8_NAME = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, OverflowError)


def safe_relative_path(name: str) -> PurePosixPath:
    """A zip entry's or an upload's name as a path that stays inside any folder, on any system."""
    parts = PurePosixPath(name.replace("\\", "/")).parts
    if not parts or ".." in parts or PureWindowsPath(name).anchor:
        raise BadFileError(name, "is a path that leads out of its folder")
    if len(parts) > _MAX_DEPTH:
        raise BadFileError(name, f"lies more than {_MAX_DEPTH} folders deep")
    return PurePosixPath(*map(portable_name, parts))


def portable_name(part: str) -> str:
    """Without what Windows would take for a drive, a stream, a device or the parent folder."""
    part = re.sub(r"[:\x00-\x1f]", "_", part).rstrip(". ") or "_"
    return re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?= *(\.|$))", r"\1_", part)


def unpack_zip(
    path: Path,
    folder: Path | None = None,
    *,
    max_bytes: int = MAX_UNPACKED_BYTES,
    progress: Progress = silent,
) -> tuple[Path, list[Skipped]]:
    """Unpack into a new folder inside `folder` (by default the user's cache), and name it.

    The same zip goes to the same place and is unpacked once. A damaged entry is skipped.
    """
    try:
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise unreadable(path, error) from error
    except (*_DAMAGE, NotImplementedError) as error:
        raise BadFileError(path, "is not a zip, or is damaged") from error
    with archive:
        entries = _entries(path, archive, max_bytes)
        contents = repr([(str(name), entry.CRC, entry.file_size) for name, entry in entries])
        home = folder or user_cache_path("archesong") / "zips"
        target = home.absolute() / hashlib.sha256(contents.encode()).hexdigest()[:16]
        skipped, taken = [], set()
        _check_room(path, target, entries)
        for number, (name, entry) in enumerate(entries):
            progress(number / len(entries), "Unpacking")
            if str(name).casefold() in taken:
                skipped.append(Skipped(str(name), "has the name of another file in the zip"))
            elif cause := _unpack(archive, entry, target / name):
                skipped.append(Skipped(str(name), cause))
            taken.add(str(name).casefold())
    return target, skipped


def _entries(
    path: Path, archive: zipfile.ZipFile, max_bytes: int
) -> list[tuple[PurePosixPath, zipfile.ZipInfo]]:
    """The files to unpack. zipfile stops at an entry's stated size, so the sizes can be trusted."""
    listed = archive.infolist()
    size = sum(entry.file_size for entry in listed)
    if len(listed) > MAX_FILES:
        raise BadFileError(path, f"holds more than {MAX_FILES:,} entries")
    if size > max_bytes:
        raise BadFileError(path, f"unpacks to more than {max_bytes / 1e9:g} GB")
    if size > max(MAX_RATIO * path.stat().st_size, _RATIO_APPLIES_FROM):
        raise BadFileError(path, f"unpacks to more than {MAX_RATIO} times its size")
    files = [entry for entry in listed if not entry.filename.endswith(("/", "\\"))]
    try:
        named = [(safe_relative_path(_name(entry)), entry) for entry in files]
    except BadFileError as error:
        raise BadFileError(path, f"its entry {error.file!r} {error.cause}") from error
    if any(entry.flag_bits & 1 for entry in files):
        raise BadFileError(path, "needs a password: unpack it first")
    return [(name, entry) for name, entry in named if not any(map(is_clutter, name.parts))]


def _name(entry: zipfile.ZipInfo) -> str:
    # macOS writes names in UTF-8 without setting the flag that says so.
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _check_room(
    path: Path, target: Path, entries: list[tuple[PurePosixPath, zipfile.ZipInfo]]
) -> None:
    size = sum(entry.file_size for _, entry in entries)
    existing = next(folder for folder in (target, *target.parents) if folder.exists())
    if existing != target and size > shutil.disk_usage(existing).free:
        raise BadFileError(path, f"unpacks to {size / 1e9:.1f} GB, more than the disk has free")


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, file: Path) -> str | None:
    """Write one entry, or say why not."""
    try:
        if not file.is_file():
            with archive.open(entry) as packed, atomic_write(file) as unpacked:
                shutil.copyfileobj(packed, unpacked)
    except BadFileError as error:
        return error.cause
    except RuntimeError:
        return "is compressed in a way that cannot be read here: unpack the zip first"
    except (*_DAMAGE, OSError):
        return "is damaged in the zip"
    return None
