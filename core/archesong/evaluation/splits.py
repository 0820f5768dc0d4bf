"""Dividing a dataset's rows into folds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from archesong.arrays import Booleans, Integers
from archesong.classifiers.base import folds_by_group
from archesong.datasets import Dataset, split_units
from archesong.errors import ArchesongError
from archesong.evaluation.protocol import Protocol
from archesong.progress import Progress, silent


class NothingToTestError(ArchesongError):
    """A dataset that can be learnt, but that a protocol cannot divide."""


class Fold(NamedTuple):
    """Rows to train on and rows to test on. Within one `repeat`, no row is tested twice."""

    name: str
    repeat: int
    train: Integers
    test: Integers


@dataclass(frozen=True, eq=False)
class Plan:
    """The folds that every method of an evaluation runs on.

    Attributes
    ----------
    dataset : labelled examples; folds hold indices into them
    units : for each example, its set of rows that share a file, a group or their audio
    validation : the rows that no fold trains or tests on
    """

    dataset: Dataset
    protocol: Protocol
    units: Integers
    folds: tuple[Fold, ...]
    validation: Integers

    @property
    def classes(self) -> tuple[str, ...]:
        return self.dataset.classes

    @cached_property
    def targets(self) -> Integers:
        """The index in `classes` of each example's label."""
        return _targets(self.dataset)

    @cached_property
    def tested(self) -> Integers:
        """The rows that some fold tests on."""
        return np.unique(np.concatenate([fold.test for fold in self.folds]))

    @cached_property
    def leak(self) -> float:
        """The share of test rows whose file, group or audio is on the training side too."""
        leaks = [np.isin(self.units[f.test], self.units[f.train]) for f in self.folds]
        return float(np.concatenate(leaks).mean())

    @cached_property
    def untestable(self) -> dict[str, str]:
        """The classes that no figure speaks of, each with the reason."""
        reasons = {}
        for target in np.setdiff1d(self.targets, self.targets[self.tested]):
            alone = len(np.unique(self.units[self.targets == target])) == 1
            reasons[self.classes[target]] = (
                "it has only one recording or group" if alone else "the split leaves it no test row"
            )
        return reasons

    @cached_property
    def unlearnt(self) -> tuple[str, ...]:
        """The classes that some fold tests on without training on them, and so gets wrong."""
        missing = [np.setdiff1d(self.targets[f.test], self.targets[f.train]) for f in self.folds]
        return tuple(self.classes[target] for target in np.unique(np.concatenate(missing)))

    def thinned(self, fold: Fold, share: float, most: int | None, seed: int) -> Integers:
        """A fold's training rows, with `share` of each class and at most `most`, but at least one.

        A smaller choice lies within a larger one, so that a curve shows the amount alone.
        """
        shuffled = np.random.default_rng(seed).permutation(fold.train)
        by_class = [shuffled[self.targets[shuffled] == t] for t in range(len(self.classes))]
        kept = [rows[: max(round(share * len(rows)), 1)][:most] for rows in by_class]
        return np.sort(np.concatenate(kept))


def make_plan(
    dataset: Dataset, protocol: Protocol, seed: int = 0, progress: Progress = silent
) -> Plan:
    """The folds of a dataset whose examples all have labels."""
    protocol, random = protocol.settled(), np.random.default_rng(seed)
    targets = _targets(dataset)
    units = kept_whole = split_units(dataset.examples, progress=progress)
    if protocol.split == "by-call":
        apart = [replace(example, group=str(row)) for row, example in enumerate(dataset.examples)]
        kept_whole = split_units(apart, by_file=False)

    is_validation = np.zeros(len(targets), bool)
    if share := protocol.validation_share:
        # Rows that a table only ever tests on, such as a separate test set's, must stay unseen.
        rows = _ever_trained_on(dataset) if protocol.split == "table" else np.arange(len(targets))
        is_validation[rows] = _portion(targets[rows], kept_whole[rows], share, random)
    rest = np.flatnonzero(~is_validation)

    if protocol.split == "table":
        found = list(_table_folds(dataset, rest))[: protocol.n_folds]
    else:
        found = [
            fold._replace(train=rest[fold.train], test=rest[fold.test])
            for fold in _random_folds(targets[rest], kept_whole[rest], protocol, random)
        ]
    if not (folds := tuple(fold for fold in found if len(fold.train) and len(fold.test))):
        raise NothingToTestError(_NOTHING_TO_TEST[protocol.split])
    return Plan(dataset, protocol, units, folds, np.flatnonzero(is_validation))


_NOTHING_TO_TEST = {
    "grouped": "Nothing can be tested: holding out any recording or group would leave a class "
    "with nothing to learn from. Add examples from other recordings. A split by call would run, "
    "but would say little about new recordings.",
    "by-call": "Nothing can be tested: no class has enough examples to train on some and test on "
    "others.",
    "table": "The dataset has no split of its own: that takes a column such as split1, with "
    "'train' in some rows and 'test' in others.",
}


def _targets(dataset: Dataset) -> Integers:
    numbers = {name: number for number, name in enumerate(dataset.classes)}
    return np.array([numbers[str(example.label)] for example in dataset.examples])


def _ever_trained_on(dataset: Dataset) -> Integers:
    return np.flatnonzero(
        ["train" in sides for sides in zip(*dataset.splits.values(), strict=True)]
    )


def _table_folds(dataset: Dataset, rows: Integers) -> Iterator[Fold]:
    for repeat, (name, sides) in enumerate(dataset.splits.items()):
        side = np.array(sides)[rows]
        yield Fold(name, repeat, rows[side == "train"], rows[side == "test"])


def _random_folds(
    targets: Integers, units: Integers, protocol: Protocol, random: Generator
) -> Iterator[Fold]:
    n_folds, share = protocol.n_folds or 1, protocol.train_share
    units = _renumbered(units, random)
    if share is None:
        for number, (train, test) in enumerate(folds_by_group(targets, units, n_folds), 1):
            yield Fold(f"fold {number}", 0, train, test)
        return
    counts = _counts(targets, units)
    times_trained = np.zeros(len(counts))
    for repeat in range(n_folds):
        # Units take turns, so that three folds on a third each train on different rows.
        order = np.argsort(times_trained + random.random(len(counts)))
        trained = _fill(counts, order, share)
        for target in np.flatnonzero(counts[trained].sum(axis=0) == 0):
            if not counts[trained, target].any():
                trained[order[counts[order, target] > 0][:1]] = True
        times_trained += trained
        sides = np.flatnonzero(trained[units]), np.flatnonzero(~trained[units])
        yield Fold(f"fold {repeat + 1}", repeat, *sides)


def _portion(targets: Integers, units: Integers, share: float, random: Generator) -> Booleans:
    """Whole units with about `share` of each class. Every class keeps two units if it has them."""
    if not len(targets):
        return np.zeros(0, bool)
    units = _renumbered(units, random)
    counts = _counts(targets, units)
    return _fill(counts, np.arange(len(counts)), share, spare=2)[units]


def _fill(counts: Integers, order: Integers, share: float, spare: int = 1) -> Booleans:
    """Take units in `order` where that brings the classes nearer to `share` of their rows.

    `counts` is (units, classes). The last `spare` units of a class are not taken.
    """
    totals = np.maximum(counts.sum(axis=0), 1)
    wanted, units_left = share * totals, (counts > 0).sum(axis=0)
    taken = np.zeros(len(counts), bool)
    for unit in order:
        own, present = counts[unit], counts[unit] > 0
        gain = ((wanted**2 - (wanted - own) ** 2) / totals).sum()
        if gain >= 0 and (units_left[present] > spare).all():
            taken[unit], wanted, units_left = True, wanted - own, units_left - present
    return taken


def _renumbered(units: Integers, random: Generator) -> Integers:
    numbers = np.unique(units, return_inverse=True)[1]
    return random.permutation(numbers.max() + 1)[numbers]


def _counts(targets: Integers, units: Integers) -> Integers:
    counts = np.zeros((units.max() + 1, targets.max() + 1), np.int32)
    np.add.at(counts, (units, targets), 1)
    return counts
