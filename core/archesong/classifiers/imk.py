"""AA-IMK and DAA-IMK: SVMs on a matching kernel whose virtual vectors are archetypes."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from archesong.arrays import Floats, Integers
from archesong.classifiers.base import (
    Assessment,
    Evidence,
    SetClassifier,
    VectorSet,
    folds_by_group,
    not_held_out,
)
from archesong.classifiers.dictionaries import (
    DICTIONARY_LAYOUTS,
    DICTIONARY_SETTINGS,
    Dictionaries,
    best_atoms,
    class_samples,
    class_slices,
    learn_dictionaries,
)
from archesong.classifiers.matching import LocalVectors, base_kernels, matching_kernel
from archesong.classifiers.scaling import mean_and_scale
from archesong.classifiers.selection import SELECTIONS, Selector
from archesong.classifiers.svm import Machines, check_kernel_size, one_vs_rest
from archesong.parts import Layout, Setting
from archesong.progress import Progress, silent, stage


class IMKClassifier(SetClassifier):
    """One-vs-rest SVMs on the intermediate matching kernel of all classes' archetypes.

    Each atom selects one local vector from each example. Two examples are alike as far as the
    vectors that the same atom selected from them are close (Thakur and Rajan, "Deep archetypal
    analysis based intermediate matching kernel for bioacoustic classification").

    Parameters
    ----------
    n_atoms : atoms a class, at every layer
    depth : the layer whose atoms select; 1 is AA-IMK
    selection : "nearest" or "simplex"
    width : the base kernel's delta, times the mean squared distance between local vectors
    C : the SVMs' penalty on errors
    standardise : scale each feature by its spread over the training vectors
    loss : "squared" or "huber"
    max_vectors : a class's atoms are learnt from at most so many of its vectors
    """

    settings: ClassVar[dict[str, Setting]] = DICTIONARY_SETTINGS | {
        "depth": Setting(int, "The layer whose atoms select vectors; 1 is plain AA.", 1, 12),
        "selection": Setting(str, "How an atom selects a vector.", choices=SELECTIONS),
        "width": Setting(float, "Higher makes the base kernel narrower.", 0.001, 1000),
        "C": Setting(float, "The SVMs' penalty on training errors.", 0.001, 1_000_000),
        "standardise": Setting(bool, "Give every feature the same spread."),
    }
    stored: ClassVar[tuple[str, ...]] = (
        *SetClassifier.stored,
        *("n_features_in_", "mean_", "scale_", "atoms_", "atom_classes_", "atom_origins_"),
        *("local_vectors_", "local_starts_", "local_chosen_", "delta_"),
        *("coefficients_", "intercepts_"),
    )
    layouts: ClassVar[dict[str, Layout]] = {
        **SetClassifier.layouts,
        **DICTIONARY_LAYOUTS,
        "coefficients_": Layout("f", ("examples", "classes")),
        "intercepts_": Layout("f", ("classes",)),
    }

    local_vectors_: Floats
    local_starts_: Integers
    local_chosen_: Integers

    def __init__(
        self,
        n_atoms: int = 32,
        *,
        depth: int = 3,
        selection: str = "simplex",
        width: float = 1.0,
        C: float = 10.0,
        standardise: bool = True,
        loss: str = "squared",
        max_vectors: int = 5000,
        random_state: int | None = 0,
    ) -> None:
        self.n_atoms, self.depth, self.selection = n_atoms, depth, selection
        self.width, self.C, self.standardise = width, C, standardise
        self.loss, self.max_vectors, self.random_state = loss, max_vectors, random_state

    def evidence(self, example: VectorSet) -> Evidence:
        """Each atom's term of the decision values, credited to the vector that it selected."""
        (vectors,) = self._scaled(self._inputs([example]))
        selected = self._selector.select([vectors])
        terms = base_kernels(LocalVectors.gather([vectors], selected), self._training, self.delta_)
        parts = np.zeros((len(vectors), len(self.classes_)))
        np.add.at(
            parts, selected[0], (terms.T @ self.coefficients_ + self.intercepts_) / terms.shape[1]
        )
        return Evidence(parts, best_atoms(-self._selector.distances(vectors), self.atom_classes_))

    def restored(self) -> None:
        self._selector = self._new_selector()
        self._training = LocalVectors(
            self.local_vectors_.astype(np.float32),
            self.local_starts_.astype(np.int64),
            self.local_chosen_.astype(np.int32),
        )
        starts, chosen = self._training.starts, self._training.chosen
        if (
            chosen.shape != (len(starts) - 1, len(self.atoms_))
            or (starts[0], starts[-1]) != (0, len(self.local_vectors_))
            or ((chosen < 0) | (chosen >= np.diff(starts)[:, None])).any()
        ):
            raise ValueError("its local vectors do not fit its atoms")

    def _fit(
        self, sets: list[Floats], targets: Integers, groups: Integers, progress: Progress
    ) -> None:
        check_kernel_size(len(sets))
        # One factor for all features changes no result, and keeps them in half precision's range.
        self.mean_, self.scale_ = mean_and_scale(sets, each_feature=self.standardise)
        sets = self._scaled(sets)
        self.atoms_, self.atom_classes_, self.atom_origins_ = self._virtual_vectors(
            sets, targets, stage(progress, 0, 0.35)
        )
        self._selector = self._new_selector()
        training = self._local_vectors(sets, stage(progress, 0.35, 0.7))
        del sets
        # Half precision halves the model file. Training on the rounded values keeps it exact.
        stored_vectors = training.vectors.astype(np.float16)
        training.vectors[:] = stored_vectors
        self.delta_ = self.width / max(training.mean_squared_distance(), 1e-12)
        kernel = matching_kernel(training, training, self.delta_, stage(progress, 0.7, 0.92))
        machines = one_vs_rest(kernel, targets, self.C, stage(progress, 0.92, 0.95))
        self.held_out_ = self._held_out(kernel, targets, groups, stage(progress, 0.95, 1))

        self._training = training
        self.local_vectors_, self.local_starts_ = stored_vectors, training.starts
        self.local_chosen_ = training.chosen.astype(np.min_scalar_type(training.chosen.max()))
        self.coefficients_, self.intercepts_ = machines

    def _assess(self, sets: list[Floats]) -> Assessment:
        kernel = matching_kernel(
            self._local_vectors(self._scaled(sets)), self._training, self.delta_
        )
        return _assessment(Machines(self.coefficients_, self.intercepts_), kernel)

    def _held_out(
        self, kernel: Floats, targets: Integers, groups: Integers, progress: Progress
    ) -> Assessment:
        """New SVMs for each fold. The atoms stay: they choose what is compared, not the label."""
        result = not_held_out(len(targets), len(self.classes_))
        for fold, (train, test) in enumerate(folds_by_group(targets, groups, 4)):
            report = stage(progress, fold / 4, (fold + 1) / 4, "Checking on held-out recordings")
            machines = one_vs_rest(kernel[np.ix_(train, train)], targets[train], self.C, report)
            assessed = _assessment(machines, kernel[np.ix_(test, train)])
            result.scores[test], result.familiarity[test] = assessed
        return result

    def _virtual_vectors(
        self, sets: list[Floats], targets: Integers, progress: Progress
    ) -> Dictionaries:
        return learn_dictionaries(
            class_samples(sets, targets, self.max_vectors),
            n_atoms=self.n_atoms,
            depth=self.depth,
            loss=self.loss,
            random_state=self.random_state,
            progress=progress,
        )

    def _new_selector(self) -> Selector:
        return Selector(
            [self.atoms_[own] for own in class_slices(self.atom_classes_)], self.selection
        )

    def _local_vectors(self, sets: Sequence[Floats], progress: Progress = silent) -> LocalVectors:
        return LocalVectors.gather(sets, self._selector.select(sets, progress))

    def _scaled(self, sets: list[Floats]) -> list[Floats]:
        return [(vectors - self.mean_) / self.scale_ for vectors in sets]


def _assessment(machines: Machines, kernel: Floats) -> Assessment:
    scores = machines.scores(kernel)
    return Assessment(scores, scores.max(axis=1))
