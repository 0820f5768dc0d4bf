"""A folder of named things, each in a folder of its own that appears whole or not at all."""

import re
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock

from archesong.errors import ArchesongError, BadFileError, SettingError
from archesong.files import write_errors_reported
from archesong.workspace.records import read_record, write_record

MAX_NAME_LENGTH = 80
ENTRY_FILE = "entry.json"
ENTRY_TO_WORKSPACE = "../.."
"""The way from an entry's folder, or a draft, to the workspace's."""

# Another process may be filling a younger draft.
_ABANDONED_AFTER_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Entry:
    """What is known of a stored thing without opening it.

    Attributes
    ----------
    kind : the name of its shelf, such as "datasets"
    key : what identifies it; unlike the name, it never changes
    facts : plain values for lists and summaries
    read_only : whether it came with the app or from the lecturer
    problem : why it cannot be opened, if so
    """

    kind: str
    key: str
    name: str
    folder: Path
    created: str = ""
    facts: Mapping[str, Any] = field(default_factory=dict, compare=False)
    read_only: bool = False
    problem: str = ""


class Shelf:
    """The entries of one kind. `built_in` ones are listed last and cannot be changed."""

    def __init__(self, folder: Path, built_in: tuple[Entry, ...] = ()) -> None:
        self.folder, self.kind, self._built_in = folder, folder.name, built_in

    def entries(self) -> list[Entry]:
        """Those that can be opened, newest first."""
        return [entry for entry in self._stored() if not entry.problem] + list(self._built_in)

    def damaged(self) -> list[Entry]:
        return [entry for entry in self._stored() if entry.problem]

    def get(self, key: str) -> Entry:
        for entry in self.entries():
            if entry.key == key:
                return entry
        raise ArchesongError("That is no longer in the workspace. Another tab may have deleted it.")

    def free_name(self, name: str) -> str:
        """`name`, numbered if it is in use."""
        name = checked_name(name)
        taken = {entry.name.casefold() for entry in self.entries()}
        numbered = (name if n == 1 else f"{name[: MAX_NAME_LENGTH - 5]} {n}" for n in count(1))
        return next(candidate for candidate in numbered if candidate.casefold() not in taken)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A hidden folder to fill and `add`. What is left of it after the block is removed."""
        folder = self.folder / f".draft-{uuid4().hex[:12]}"
        with self.locked():
            for old in self.folder.glob(".draft-*"):
                with suppress(FileNotFoundError):
                    if time.time() - old.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                        shutil.rmtree(old, ignore_errors=True)
            folder.mkdir()
        try:
            with write_errors_reported(self.folder):
                yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def add(self, draft: Path, name: str, facts: Mapping[str, Any]) -> Entry:
        """Turn a draft into an entry. A name in use is numbered: nothing is ever replaced."""
        with self.locked():
            name = self.free_name(name)
            words = re.findall(r"[a-z0-9]+", name.lower())
            key = f"{'-'.join(words)[:24]}-{uuid4().hex[:6]}".lstrip("-")
            created = datetime.now(UTC).isoformat()
            entry = Entry(self.kind, key, name, self.folder / key, created, facts)
            _write_entry(replace(entry, folder=draft))
            draft.rename(entry.folder)
        return entry

    def rename(self, entry: Entry, name: str) -> None:
        name = checked_name(name)
        with self.changing(entry) as current:
            if name.casefold() != current.name.casefold() and self.free_name(name) != name:
                raise SettingError(f"The name “{name}” is in use. Choose another.")
            _write_entry(replace(current, name=name))

    def delete(self, entry: Entry) -> None:
        _require_writable(entry)
        # Hidden first, so that a kill half way leaves no half of an entry.
        hidden = self.folder / f".draft-{entry.key}"
        with self.locked():
            if entry.folder.exists():
                entry.folder.rename(hidden)
        shutil.rmtree(hidden, ignore_errors=True)

    @contextmanager
    def changing(self, entry: Entry) -> Iterator[Entry]:
        """The entry as it is now, which no other tab or process changes during the block."""
        _require_writable(entry)
        with self.locked():
            yield self.get(entry.key)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with write_errors_reported(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock"):
                yield

    def _stored(self) -> list[Entry]:
        entries = [self._read(folder) for folder in self.folder.glob("[!.]*/") if folder.is_dir()]
        return sorted(entries, key=lambda entry: entry.created, reverse=True)

    def _read(self, folder: Path) -> Entry:
        entry = Entry(self.kind, folder.name, folder.name, folder)
        try:
            record = read_record(folder / ENTRY_FILE, "entry")
            name, created = str(record["name"]), str(record["created"])
            return replace(entry, name=name, created=created, facts=dict(record["facts"]))
        except BadFileError as error:
            return replace(entry, problem=f"{ENTRY_FILE} {error.cause}")
        except (KeyError, TypeError, ValueError):
            return replace(entry, problem=f"{ENTRY_FILE} is damaged")


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise SettingError(f"A name needs 1 to {MAX_NAME_LENGTH} characters.")
    return name


def _write_entry(entry: Entry) -> None:
    fields = {"name": entry.name, "created": entry.created, "facts": dict(entry.facts)}
    write_record(entry.folder / ENTRY_FILE, "entry", fields)


def _require_writable(entry: Entry) -> None:
    if entry.read_only:
        raise ArchesongError(f"“{entry.name}” is read-only.")
