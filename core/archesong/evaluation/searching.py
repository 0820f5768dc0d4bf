"""A search for settings on validation rows, tested afterwards on rows that it never saw."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from archesong.errors import ArchesongError, Cancelled, SettingError
from archesong.evaluation.candidates import Candidate, as_candidates
from archesong.evaluation.evaluating import PREPARING, Source, prepare
from archesong.evaluation.experiments import PAPERS_METHOD
from archesong.evaluation.outcomes import Outcome
from archesong.evaluation.protocol import Protocol
from archesong.evaluation.results import Evaluation, Trial
from archesong.evaluation.runner import Runner
from archesong.evaluation.splits import Plan
from archesong.progress import Progress, silent, stage
from archesong.sharing import SharedStages

SEARCHED: dict[str, tuple[float, ...]] = {
    "n_atoms": (8, 16, 32, 64),
    "depth": (1, 2, 3, 4),
    "width": (0.25, 0.5, 1.0, 2.0, 4.0),
    "C": (1.0, 10.0, 100.0),
}

_VALIDATION_SHARE, _FOLDS = 0.25, 3


def search(
    dataset: Source,
    method: str | Candidate = PAPERS_METHOD,
    grid: Mapping[str, Iterable[Any]] | None = None,
    *,
    protocol: Protocol | None = None,
    test: Source | None = None,
    front_end: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Evaluation:
    """Choose settings on validation rows, then test them beside the starting ones.

    The settings of `grid` (by default those of `SEARCHED` that the method has) change one at a
    time, and a change stays only if it scores higher. The result's `chosen` is the choice. The
    other parameters are those of `evaluate`, but by default a quarter of the rows validate.
    """
    (start,) = as_candidates(method, front_end, settings)
    usual = start.all_settings()
    grid = grid or {name: values for name, values in SEARCHED.items() if name in usual}
    changes = [
        {name: start.with_settings({name: value}).settings[name]}
        for name, values in grid.items()
        for value in values
    ]
    if not changes:
        raise SettingError(f"{start.method} has none of the settings {', '.join(SEARCHED)}")
    protocol = search_protocol(protocol or Protocol(), has_test_set=test is not None)
    runner, plan = prepare(dataset, [start], protocol, test, seed, stage(progress, 0, PREPARING))
    if not len(plan.validation):
        raise ArchesongError(
            "A search needs validation rows, and no recording or group can be spared for them. "
            "Add recordings, or raise the validation share."
        )

    # The starting settings are tested first, so that a cancelled search has something to show.
    evaluation = runner.evaluation(plan, [start], stage(progress, PREPARING, 0.15))
    validator = _Validator(runner, plan, start, {name: usual[name] for name in grid})
    finished = False
    with suppress(Cancelled):
        for number, change in enumerate([{}, *changes]):
            step = 0.75 / (len(changes) + 1)
            validator.try_out(
                change, stage(progress, 0.15 + number * step, 0.15 + step + number * step)
            )
        finished = True
    chosen = validator.chosen()
    evaluation = replace(evaluation, trials=tuple(validator.trials), cancelled=not finished)
    if chosen == start:
        return evaluation
    evaluation = replace(
        evaluation,
        candidates=(start, chosen),
        settings={**evaluation.settings, chosen.name: chosen.all_settings()},
        cancelled=True,
    )
    with suppress(Cancelled):
        after = runner.evaluation(plan, [chosen], stage(progress, 0.9, 1))
        runs, failures = evaluation.runs + after.runs, evaluation.failures | after.failures
        cancelled = after.cancelled or not finished
        evaluation = replace(evaluation, runs=runs, failures=failures, cancelled=cancelled)
    return evaluation


def search_protocol(protocol: Protocol, has_test_set: bool = False) -> Protocol:
    """`protocol`, with a search's usual values: more rows to validate on, and fewer folds."""
    if protocol.validation_share is None and protocol.split != "by-call":
        protocol = replace(protocol, validation_share=_VALIDATION_SHARE)
    if protocol.n_folds is None and protocol.split == "grouped" and not has_test_set:
        protocol = replace(protocol, n_folds=_FOLDS)
    return protocol


class _Validator:
    """Scores settings by training on each fold and answering for the validation rows."""

    def __init__(self, runner: Runner, plan: Plan, start: Candidate, first: dict[str, Any]) -> None:
        folds = [f._replace(repeat=n, test=plan.validation) for n, f in enumerate(plan.folds)]
        self._plan = replace(plan, folds=tuple(folds))
        self._runner, self._start, self._first = runner, start, first
        self._stages = [SharedStages() for _ in folds]
        self.trials: list[Trial] = []

    def try_out(self, change: dict[str, Any], progress: Progress) -> None:
        """Score the best settings so far with `change` made, unless that has been done."""
        settings = self._best() | change
        if any(trial.settings == settings for trial in self.trials):
            return
        candidate = self._start.with_settings(settings)
        message = "Trying " + ", ".join(f"{name} {value}" for name, value in settings.items())
        runs, n_folds = [], len(self._stages)
        for fold, stages in enumerate(self._stages):
            report = stage(progress, fold / n_folds, (fold + 1) / n_folds, message)
            runs.append(self._runner.run(self._plan, fold, candidate, stages, report))
        score = Outcome(candidate, self._plan, tuple(runs)).metric("balanced_accuracy").value
        self.trials.append(Trial(settings, round(score, 9)))

    def chosen(self) -> Candidate:
        if (best := self._best()) == self._first:
            return self._start
        return replace(self._start.with_settings(best), name=f"{self._start.name}, searched")

    def _best(self) -> dict[str, Any]:
        best = max(self.trials, key=lambda trial: trial.score, default=None)
        return best.settings if best else self._first
