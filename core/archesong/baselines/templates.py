"""Methods that compare an example's frames, in their order, with each training example's."""

from typing import ClassVar

import numba
import numpy as np

from archesong.arrays import Floats, Integers, unit_rows
from archesong.baselines.base import Baseline
from archesong.baselines.sparse import LassoCoder, class_residuals
from archesong.classifiers.base import batches, set_starts
from archesong.classifiers.dictionaries import class_slices
from archesong.errors import SettingError
from archesong.parts import Setting
from archesong.progress import Progress
from archesong.threads import map_threads, slices

MOST_EXEMPLARS = 5000
"""Sparse coding on so many takes 0.8 GB."""


class DTWClassifier(Baseline):
    """The class of the training example that is nearest after dynamic time warping."""

    settings: ClassVar[dict[str, Setting]] = {
        "longest": Setting(int, "Longer examples are shrunk to so many frames.", 2, 2000)
    }
    standardises = False
    usual_sharpness = 50.0

    longest: int = 200

    def distances(self, frames: Floats) -> Floats:
        """To each training example, in the order of their classes: the cost of the best path."""
        own = self._directions(frames)
        return np.concatenate(
            [_warping_costs(1 - templates @ own.T, starts) for templates, starts in self.templates_]
        )

    def _directions(self, frames: Floats) -> Floats:
        return unit_rows(stretched(frames, min(len(frames), self.longest)))

    def _learn(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        progress(0, "Keeping the examples")
        ordered = [self._directions(sets[row]) for row in np.argsort(targets, kind="stable")]
        runs = [ordered[run] for run in batches(ordered)]
        self.templates_ = [(np.vstack(run), set_starts(run)) for run in runs]
        self.firsts_ = [own.start for own in class_slices(targets)]

    def _scores(self, sets: list[Floats]) -> Floats:
        return -np.minimum.reduceat(map_threads(self.distances, sets), self.firsts_, axis=1)


class SRClassifier(Baseline):
    """Sparse representation: the class whose examples rebuild most of a sparse code on them all."""

    settings: ClassVar[dict[str, Setting]] = {
        "n_frames": Setting(int, "Frames that each example is stretched to.", 1, 200),
        "n_directions": Setting(int, "Principal components that are kept.", 1, 2000),
        "budget": Setting(float, "The most that a code's magnitudes sum to.", 0.01, 100),
    }
    standardises = False
    usual_sharpness = 10.0

    n_frames: int = 32
    n_directions: int = 128
    budget: float = 1.5

    def features(self, sets: list[Floats]) -> Floats:
        """One unit vector a set."""
        return unit_rows(self._flattened(sets) @ self.directions_.T)

    def residuals_among(self, features: Floats, classes: list[int]) -> Floats:
        """Shape (examples, those classes), from codes on those classes' examples alone."""
        exemplars = [self.exemplars_[target] for target in classes]
        coder = LassoCoder(np.vstack(exemplars), self.budget)
        owners = class_slices(np.repeat(np.arange(len(classes)), list(map(len, exemplars))))

        def residuals(rows: slice) -> Floats:
            codes = coder.encode(features[rows])
            return class_residuals(features[rows], codes, coder.atoms, owners)

        return np.vstack(map_threads(residuals, slices(len(features), 256)))

    def _flattened(self, sets: list[Floats]) -> Floats:
        return unit_rows(np.array([stretched(x, self.n_frames).ravel() for x in sets]))

    def _learn(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        if len(sets) > MOST_EXEMPLARS:
            raise SettingError(f"SR takes at most {MOST_EXEMPLARS:,} training examples")
        progress(0, "Finding principal components")
        # Without centring, since a code may not use a mean that belongs to no class.
        _, _, directions = np.linalg.svd(self._flattened(sets), full_matrices=False)
        self.directions_ = directions[: self.n_directions]
        features = self.features(sets)
        self.exemplars_ = [features[targets == target] for target in range(len(self.classes_))]

    def _scores(self, sets: list[Floats]) -> Floats:
        return -self.residuals_among(self.features(sets), list(range(len(self.classes_))))


class TwoPassClassifier(SRClassifier):
    """DTW and SR. Where they disagree, SR on those two classes alone decides."""

    settings = SRClassifier.settings | DTWClassifier.settings

    longest: int = DTWClassifier.longest

    def _learn(self, sets: list[Floats], targets: Integers, progress: Progress) -> None:
        super()._learn(sets, targets, progress)
        self.warping_ = DTWClassifier(longest=self.longest).fit(sets, targets)

    def _scores(self, sets: list[Floats]) -> Floats:
        scores, features = super()._scores(sets), self.features(sets)
        pairs = np.column_stack([scores.argmax(axis=1), self.warping_.predict(sets)])
        for pair in np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0):
            rows = np.flatnonzero((pairs == pair).all(axis=1))
            residuals = self.residuals_among(features[rows], pair.tolist())
            # The winner passes the first pass's leader by its margin in the second.
            scores[rows, pair[1]] = scores[rows, pair[0]] + residuals[:, 0] - residuals[:, 1]
        return scores


def stretched(frames: Floats, length: int) -> Floats:
    """`length` frames, each the mean of an equal share of the time."""
    if len(frames) == length:
        return frames
    edges, starts = np.linspace(0, len(frames), length + 1)[:, None], np.arange(len(frames))
    overlaps = np.minimum(edges[1:], starts + 1) - np.maximum(edges[:-1], starts)
    return (np.maximum(overlaps, 0) * length / len(frames)).astype(frames.dtype) @ frames


@numba.njit(nogil=True, cache=True)
def _warping_costs(costs: Floats, starts: Integers) -> Floats:
    """For each run of rows, the mean cost along the cheapest path; a diagonal step counts twice.

    librosa's `dtw` gives the same, but calling it for each pair costs more than a short path.
    """
    width = costs.shape[1]
    results, totals = np.empty(len(starts) - 1), np.empty(width)
    for run in range(len(results)):
        totals[:] = np.inf
        for row in range(starts[run], starts[run + 1]):
            left, diagonal = np.inf, 0.0 if row == starts[run] else np.inf
            for column in range(width):
                cost, above = costs[row, column], totals[column]
                left = min(left, min(above, diagonal + cost)) + cost
                totals[column], diagonal = left, above
        results[run] = totals[-1] / (width + starts[run + 1] - starts[run])
    return results
