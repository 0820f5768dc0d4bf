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
    """Examples to learn from. Labels or groups that differ only in case become one.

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

    def extended(self, added: Sequence[Example]) -> "Dataset":
        """The dataset with more examples, which are on neither side of its splits."""
        splits = {name: sides + ("",) * len(added) for name, sides in self.splits.items()}
        return replace(self, examples=(*self.examples, *added), splits=splits)

    def subset(self, indices: Iterable[int]) -> "Dataset":
        """The examples at `indices`, in that order, with their part of each split."""
        chosen = list(indices)
        return replace(
            self,
            examples=tuple(self.examples[index] for index in chosen),
            splits={name: tuple(sides[i] for i in chosen) for name, sides in self.splits.items()},
        )


def _with_one_spelling(examples: tuple[Example, ...]) -> tuple[Example, ...]:
    labels = _commonest_spellings(e.label for e in examples if e.label)
    # A site typed in two ways would be two groups, and could lie on both sides of a split.
    groups = _commonest_spellings(e.group for e in examples if e.has_own_group)
    if all(name == spelling for name, spelling in (*labels.items(), *groups.items())):
        return examples

    def respelt(example: Example) -> Example:
        label, group = labels.get(example.label or ""), groups.get(example.group, example.group)
        same = (label, group) == (example.label, example.group)
        return example if same else replace(example, label=label, group=group)

    return tuple(map(respelt, examples))


def _commonest_spellings(names: Iterable[str]) -> dict[str, str]:
    commonest: dict[str, str] = {}
    # macOS stores the accents of a folder's name as separate characters.
    return {
        name: commonest.setdefault(
            unicodedata.normalize("NFKC", name).casefold(), unicodedata.normalize("NFC", name)
        )
        for name, _ in Counter(names).most_common()
    }
