"""Training and testing candidates, with no stage computed twice."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from archesong.arrays import Integers
from archesong.datasets import Dataset, Skipped
from archesong.errors import ArchesongError, BadFileError, Cancelled
from archesong.evaluation.candidates import Candidate
from archesong.evaluation.outcomes import Run
from archesong.evaluation.results import Evaluation
from archesong.evaluation.splits import Plan
from archesong.labels import UNKNOWN
from archesong.model import SoundStore, method_named, train
from archesong.model.sounds import Description
from archesong.progress import Progress, stage
from archesong.sharing import SharedStages, sharing

_AUDIO_BYTES = 1_000_000_000
_SPARE_VECTOR_BYTES = 1_000_000_000

_log = logging.getLogger(__name__)


class Runner:
    """Runs folds through `train` and `Model.classify`, so its figures are those of real models."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._store = _TimedStore()

    def readable(
        self, dataset: Dataset, candidates: Sequence[Candidate], progress: Progress
    ) -> Dataset:
        """The labelled examples that decode, so that every candidate answers for the same rows."""
        dataset = dataset.labelled
        margin = max(method_named(c.method).build(c.front_end)[0].margin for c in candidates)
        read = self._store.map(lambda clip: None, dataset.examples, margin, progress)
        lost = dict.fromkeys(Skipped(str(error.file), error.cause) for error in read if error)
        kept = dataset.subset(row for row, error in enumerate(read) if not error)
        return replace(kept, skipped=(*dataset.skipped, *lost))

    def evaluation(
        self, plan: Plan, candidates: Sequence[Candidate], progress: Progress
    ) -> Evaluation:
        """Every candidate on a fold before the next fold, so that a cancel leaves a comparison."""
        runs: list[Run] = []
        failures: dict[str, str] = {}
        cancelled, n_folds = False, len(plan.folds)
        try:
            for fold in range(n_folds):
                stages = SharedStages()
                for place, candidate in enumerate(candidates):
                    if candidate.name in failures:
                        continue
                    step = 1 / (n_folds * len(candidates))
                    done = (fold * len(candidates) + place) * step
                    message = f"Fold {fold + 1} of {n_folds}: {candidate.title}"
                    report = stage(progress, done, done + step, message)
                    try:
                        runs.append(self.run(plan, fold, candidate, stages, report))
                    except Cancelled:
                        raise
                    except Exception as error:
                        failures[candidate.name] = _cause(candidate, error)
                self._store.end_fold()
        except Cancelled:
            if not runs:
                raise
            cancelled = True
        if not runs:
            raise ArchesongError("\n".join(f"{name}: {why}" for name, why in failures.items()))
        return Evaluation(
            plan,
            tuple(candidates),
            tuple(runs),
            self.seed,
            failures,
            cancelled,
            dataset_id=plan.dataset.id,
            settings={candidate.name: candidate.all_settings() for candidate in candidates},
        )

    def run(
        self, plan: Plan, fold: int, candidate: Candidate, stages: SharedStages, progress: Progress
    ) -> Run:
        """One candidate on one fold. Its times include the stages that others had computed."""

        def clock() -> float:
            return time.perf_counter() + stages.saved_seconds

        progress(0, "")
        rows = self._training_rows(plan, fold, candidate)
        test = [plan.dataset.examples[row] for row in plan.folds[fold].test]
        self._store.stages = stages
        with sharing(stages):
            started = clock()
            model = train(
                plan.dataset.subset(rows),
                **candidate.options,
                seed=self.seed,
                progress=stage(progress, 0, 0.8),
                store=self._store,
            )
            trained = clock()
            answers = model.classify(test, stage(progress, 0.8, 1), self._store)
            seconds = trained - started, clock() - trained
        for answer in answers:
            if answer.error:
                raise BadFileError(answer.example.file, answer.error)
        scores = np.array(
            [[answer.scores.get(name, 0) for name in plan.classes] for answer in answers], "float32"
        )
        if not np.isfinite(scores).all():
            raise ArchesongError("it gave scores that are not numbers")
        unknown = np.array([answer.label == UNKNOWN for answer in answers])
        return Run(candidate.name, fold, scores, unknown, len(rows), *seconds)

    def _training_rows(self, plan: Plan, fold: int, candidate: Candidate) -> Integers:
        most = candidate.examples_per_class or plan.protocol.examples_per_class
        return plan.thinned(plan.folds[fold], candidate.training_share, most, self.seed + fold)


class _TimedStore(SoundStore):
    """Adds to the saved time what the vectors that it hands out again cost at first."""

    def __init__(self) -> None:
        super().__init__(_AUDIO_BYTES)
        self.stages = SharedStages()
        # By identity, which is safe because the store keeps every description.
        self._seconds: dict[int, float] = {}
        self._bytes_of_one_fold = 0

    def end_fold(self) -> None:
        """Folds that fit another band add a set of vectors each: drop them before they pile up."""
        held = self.vector_bytes()
        self._bytes_of_one_fold = self._bytes_of_one_fold or held
        if held > self._bytes_of_one_fold + _SPARE_VECTOR_BYTES:
            self.forget_vectors()
            self._seconds.clear()

    def _once(self, *arguments: Any, **keywords: Any) -> list[Description | BadFileError]:
        started = time.perf_counter()
        described = super()._once(*arguments, **keywords)
        seconds = time.perf_counter() - started
        self.stages.saved_seconds += sum(self._seconds.get(id(each), 0) for each in described)
        new = {id(each) for each in described} - self._seconds.keys()
        self._seconds.update(dict.fromkeys(new, seconds / max(len(new), 1)))
        return described


def _cause(candidate: Candidate, error: Exception) -> str:
    if isinstance(error, ArchesongError):
        return str(error)
    _log.error("%s failed", candidate.name, exc_info=error)
    return f"something unexpected went wrong ({type(error).__name__})"
