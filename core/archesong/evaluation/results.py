"""An evaluation: several candidates on the same folds."""

import platform
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from typing import Any, NamedTuple

from archesong import __version__
from archesong.errors import SettingError
from archesong.evaluation.candidates import Candidate
from archesong.evaluation.metrics import Interval, check_metric, paired_difference
from archesong.evaluation.outcomes import Outcome, Run
from archesong.evaluation.splits import Plan

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "librosa", "soundfile", "av")


class Trial(NamedTuple):
    """Settings that a search tried, and their balanced accuracy on the validation rows."""

    settings: dict[str, Any]
    score: float


def current_versions() -> dict[str, str]:
    ours = {"archesong": __version__, "python": platform.python_version()}
    return ours | {name: version(name) for name in _LIBRARIES}


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What `evaluate`, `vary` and `search` return.

    Attributes
    ----------
    runs : those that finished
    failures : why a candidate stopped, by its name
    cancelled : whether it was stopped before the end
    grouped : for a split by call, the same evaluation with groups whole
    varied : the setting or amount that `vary` changed between candidates
    trials : what `search` tried
    """

    plan: Plan
    candidates: tuple[Candidate, ...]
    runs: tuple[Run, ...]
    seed: int
    failures: dict[str, str] = field(default_factory=dict)
    cancelled: bool = False
    grouped: "Evaluation | None" = None
    varied: str = ""
    trials: tuple[Trial, ...] = ()
    dataset_id: str = ""
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Every setting of each candidate, defaults included."""
    versions: dict[str, str] = field(default_factory=current_versions)

    def __repr__(self) -> str:
        return f"<Evaluation of {', '.join(self.methods)} on {len(self.plan.folds)} folds>"

    @cached_property
    def methods(self) -> dict[str, Outcome]:
        """The candidates that finished at least one fold, by name."""
        return {
            candidate.name: Outcome(candidate, self.plan, runs)
            for candidate in self.candidates
            if (runs := tuple(run for run in self.runs if run.candidate == candidate.name))
        }

    @property
    def chosen(self) -> Candidate:
        """A search's choice, or else the most accurate. Its `options` train the final model."""
        return self.candidates[-1] if self.trials else self.methods[self.best()].candidate

    def best(self, metric: str = "accuracy") -> str:
        """The name of the leader among those that finished most folds; the first, in a tie."""
        standing = {
            name: (len(outcome.runs), round(outcome.metric(metric).value, 9))
            for name, outcome in self.methods.items()
        }
        return max(standing, key=standing.__getitem__)

    def difference(self, name: str, other: str, metric: str = "accuracy") -> Interval:
        """How far `name` lies ahead of `other`, on the folds that both finished."""
        for each in {name, other} - self.methods.keys():
            raise SettingError(f"{each!r} has no results. These have: {', '.join(self.methods)}")
        if (key := (name, other, check_metric(metric))) not in self._differences:
            first, second = self.methods[name], self.methods[other]
            # A candidate that fails runs no further, so both have finished the first fold.
            folds = {run.fold for run in first.runs} & {run.fold for run in second.runs}
            found = paired_difference(first.repeats(folds), second.repeats(folds), metric)
            self._differences[key] = found
        return self._differences[key]

    def curves(self, metric: str = "accuracy") -> dict[str, dict[Any, Interval]]:
        """For `vary`: each method's figure at each value."""
        curves: dict[str, dict[Any, Interval]] = {}
        for outcome in self.methods.values():
            series, value = self.place(outcome.candidate)
            curves.setdefault(series, {})[value] = outcome.metric(metric)
        return curves

    def place(self, candidate: Candidate) -> tuple[str, Any]:
        """For `vary`: the curve that a candidate belongs to, and its value there."""
        value = candidate.settings.get(self.varied, getattr(candidate, self.varied, None))
        return candidate.name.rpartition(f", {self.varied}=")[0], value

    @cached_property
    def _differences(self) -> dict[tuple[str, str, str], Interval]:
        return {}
