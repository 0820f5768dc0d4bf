"""Examples that are sets of vectors, stacked so that every vector has one number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from archesong.arrays import Floats, Integers
from archesong.classifiers.base import set_starts


@dataclass(frozen=True, eq=False)
class LabelledSets:
    """Frames of recordings, or points of the plane. Every class has at least one set."""

    vectors: Floats
    """Set after set."""
    starts: Integers
    """Where each set begins in `vectors`, and where the last one ends."""
    targets: Integers
    """The class of each set, as an index into `classes`."""
    classes: tuple[str, ...]

    @classmethod
    def stack(cls, sets: Sequence[Floats], labels: Sequence[str]) -> Self:
        classes, targets = np.unique(labels, return_inverse=True)
        vectors = np.vstack(sets, dtype=np.float32)
        return cls(vectors, set_starts(sets), targets, tuple(classes.tolist()))

    def __len__(self) -> int:
        return len(self.targets)

    @cached_property
    def sets(self) -> list[Floats]:
        return np.split(self.vectors, self.starts[1:-1])

    @cached_property
    def owners(self) -> Integers:
        """The set of each vector."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @property
    def vector_targets(self) -> Integers:
        return self.targets[self.owners]

    def rows(self, number: int) -> Integers:
        """The rows of `vectors` that make one set."""
        return np.arange(self.starts[number], self.starts[number + 1])

    def label(self, number: int) -> str:
        return self.classes[self.targets[number]]

    def with_sets(self, changed: Mapping[int, Floats]) -> Self:
        """The same, with other vectors in some of the sets."""
        sets = [changed.get(number, vectors) for number, vectors in enumerate(self.sets)]
        return self.stack(sets, [self.label(number) for number in range(len(self))])

    def standardised(self) -> Self:
        """Every feature with mean 0 and spread 1, as the matching kernel sees them."""
        from sklearn.preprocessing import scale

        return replace(self, vectors=scale(self.vectors.astype(float)).astype(np.float32))


def evenly(items: Integers, count: int) -> Integers:
    """At most `count` of the items, spread from the first to the last."""
    return items[np.linspace(0, len(items) - 1, min(count, len(items))).round().astype(int)]
