"""A dataset: examples, what was left out, and any fixed splits."""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from archesong.datasets.examples import Example
from archesong.datasets.identity import glance
from archesong.errors import SettingError

Entry = tuple[Example, dict[str, str]]
"""An example, perhaps with a fault, and its side in each fixed split."""


@dataclass(frozen=True)
class Skipped:
    """A file, or a row of one, that could not be used."""

    file: str
    cause: str


@dataclass(frozen=True)
class Dataset:
    """Examples to learn from. Labels that differ only in case become the commonest spelling.

    Attributes
    ----------
    examples : labelled or not
    skipped : what the source held that could not be used
    name : for people to read
    splits : for each split that the source fixed, "train", "test" or "" for each example
    """

    examples: tuple[Example, ...]
    skipped: tuple[Skipped, ...] = ()
    name: str = ""
    splits: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "examples", _with_one_spelling(tuple(self.examples)))
        for name, sides in self.splits.items():
            if len(sides) != len(self.examples):
                raise SettingError(f"the split {name!r} must name a side for each example")

    @classmethod
    def from_entries(
        cls, entries: Sequence[Entry], name: str, skipped: Iterable[Skipped] = ()
    ) -> "Dataset":
        """The dataset of examples that each bring their own sides."""
        names = dict.fromkeys(split for _, sides in entries for split in sides)
        splits = {split: tuple(sides.get(split, "") for _, sides in entries) for split in names}
        return cls(tuple(example for example, _ in entries), tuple(skipped), name, splits)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The labels in use, sorted."""
        return tuple(sorted({example.label for example in self.examples if example.label}))

    @cached_property
    def id(self) -> str:
        """A short name for the content, which survives moving or renaming the files."""
        files = {file: glance(file) for file in {example.file for example in self.examples}}
        groups: dict[str, int] = {}
        rows = [
            (files[e.file], e.label, e.start, e.end, e.band, groups.setdefault(e.group, number))
            for number, e in enumerate(self.examples)
        ]
        text = json.dumps([rows, self.splits], sort_keys=True, default=float)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    @cached_property
    def labelled(self) -> "Dataset":
        """The dataset without its unlabelled examples."""
        return self.subset(index for index, example in enumerate(self.examples) if example.label)

    def subset(self, indices: Iterable[int]) -> "Dataset":
        """The examples at `indices`, in that order, with their part of each split."""
        chosen = list(indices)
        return replace(
            self,
            examples=tuple(self.examples[index] for index in chosen),
            splits={name: tuple(sides[i] for i in chosen) for name, sides in self.splits.items()},
        )


def _with_one_spelling(examples: tuple[Example, ...]) -> tuple[Example, ...]:
    commonest: dict[str, str] = {}
    spelling: dict[str | None, str | None] = {None: None}
    for label, _ in Counter(example.label for example in examples if example.label).most_common():
        # macOS stores the accents of a folder's name as separate characters.
        composed = unicodedata.normalize("NFC", label)
        spelling[label] = commonest.setdefault(composed.casefold(), composed)
    return tuple(
        e if spelling[e.label] == e.label else replace(e, label=spelling[e.label]) for e in examples
    )
