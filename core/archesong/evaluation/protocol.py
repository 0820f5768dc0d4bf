"""The rules by which examples are divided between training and testing."""

from dataclasses import dataclass, replace
from typing import Any

from archesong.errors import SettingError
from archesong.parts import Setting

SPLITS = ("grouped", "by-call", "table")

LIMITS = {
    "split": Setting(str, "How examples are divided.", choices=SPLITS, default="grouped"),
    "n_folds": Setting(int, "How many times each method is trained and tested.", 1, 50),
    "train_share": Setting(float, "The share that each fold trains on.", 0.01, 0.95),
    "validation_share": Setting(float, "The share that no fold trains or tests on.", 0, 0.5),
    "examples_per_class": Setting(int, "Most training examples of a class.", 1, 100_000),
}

_USUAL: dict[str, dict[str, Any]] = {
    "grouped": {"n_folds": 5, "validation_share": 0.0},
    # As in the DAA-IMK paper.
    "by-call": {"n_folds": 3, "validation_share": 0.1, "train_share": 1 / 3},
    "table": {"validation_share": 0.0},
}


@dataclass(frozen=True)
class Protocol:
    """How to divide a dataset. What is left as None takes the usual value of its `split`.

    Attributes
    ----------
    split : "grouped" keeps rows that share a file, a group or their audio on one side. "by-call"
        divides single examples, as the papers do. "table" follows the dataset's own splits.
    n_folds : 5 if grouped, 3 by call, and all of a table's splits
    train_share : the share that a fold trains on; it tests on all the rest. Without it the folds
        are an ordinary cross-validation. By call it is a third.
    validation_share : set aside before the folds are made. By call it is a tenth.
    examples_per_class : train on at most so many examples of each class
    beside_grouped : whether a split by call is also run with groups whole and the same shares
    """

    split: str = "grouped"
    n_folds: int | None = None
    train_share: float | None = None
    validation_share: float | None = None
    examples_per_class: int | None = None
    beside_grouped: bool = True

    def settled(self) -> "Protocol":
        """The same protocol, checked, and with the usual values filled in."""
        given = {name: limit.parse(name, getattr(self, name)) for name, limit in LIMITS.items()}
        usual = _USUAL[given["split"]]
        values: dict[str, Any] = {
            name: usual.get(name) if value is None else value for name, value in given.items()
        }
        if self.split == "table" and self.train_share:
            raise SettingError("a table's own splits fix the training rows: leave train_share out")
        if self.split != "table" and values["n_folds"] == 1 and not values["train_share"]:
            raise SettingError("cross-validation needs at least 2 folds, or a train_share")
        return replace(self, **values)
