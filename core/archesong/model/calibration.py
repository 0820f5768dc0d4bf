"""From a classifier's scores to probabilities, and to the answer `unknown`."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, softmax

from archesong.arrays import Floats, Integers
from archesong.classifiers import Assessment, SetClassifier
from archesong.parts import Part, Setting

_FACTORS = np.geomspace(1 / 30, 30, 241)  # of the classifier's usual sharpness
_PRIOR_SPREAD = 0.7  # of the factor's logarithm
_FEWEST_FOR_THRESHOLD = 10
_QUIET_SHARE = 0.3


class Calibration(Part):
    """A softmax temperature and a familiarity threshold, from examples held out by group.

    With few such examples both stay near what the classifier usually needs.
    """

    settings: ClassVar[dict[str, Setting]] = {
        "unknown_share": Setting(
            float, "The share of right answers to give up so that strangers are unknown.", 0, 0.5
        ),
    }
    stored: ClassVar[tuple[str, ...]] = (
        *("sharpness_", "threshold_", "quiet_classes_", "n_held_out_", "accuracy_"),
    )

    def __init__(self, *, unknown_share: float = 0.08) -> None:
        self.unknown_share = unknown_share

    def fit(
        self,
        classifier: SetClassifier,
        held_out: Assessment,
        targets: Integers,
        stand_out: NDArray[np.bool_],
    ) -> Self:
        """Learn from `held_out`, whose NaN rows could not be held out."""
        # A class such as "no bird" is rightly given to a clip in which nothing stands out.
        quiet = np.bincount(targets, ~stand_out) >= _QUIET_SHARE * np.bincount(targets)
        self.quiet_classes_ = classifier.classes_[quiet].tolist()
        usable = np.isfinite(held_out.scores).all(axis=1)
        scores, targets = held_out.scores[usable], targets[usable]
        right = scores.argmax(axis=1) == targets
        self.n_held_out_ = len(targets)
        self.accuracy_ = float(right.mean()) if len(targets) else None
        self.sharpness_ = _sharpness(scores, targets, classifier.usual_sharpness)
        self.threshold_ = self._threshold(held_out.familiarity[usable][right], classifier)
        return self

    def restored(self) -> None:
        if not isinstance(self.quiet_classes_, list):
            raise ValueError("its quiet classes are not a list")

    def probabilities(self, scores: Floats) -> Floats:
        """Shape (examples, classes); each row sums to one."""
        return softmax(self.sharpness_ * scores.astype(float), axis=1)

    def is_familiar(self, familiarity: float) -> bool:
        """Whether a sound is close enough to the training sounds to be named."""
        return self.threshold_ is None or bool(familiarity >= self.threshold_)

    def _threshold(self, familiarity: Floats, classifier: SetClassifier) -> float | None:
        if not self.unknown_share:
            return None
        if len(familiarity) < _FEWEST_FOR_THRESHOLD:
            return classifier.usual_threshold
        learnt = float(np.quantile(familiarity, self.unknown_share, method="weibull"))
        return min(learnt, (learnt + classifier.field_threshold) / 2)


def _sharpness(scores: Floats, targets: Integers, usual: float) -> float:
    """The likeliest factor on the scores, under a prior that also keeps it finite."""
    rows = np.arange(len(targets))
    likelihood = [
        log_softmax(usual * f * scores, axis=1)[rows, targets].sum() if len(rows) else 0
        for f in _FACTORS
    ]
    prior = -0.5 * (np.log(_FACTORS) / _PRIOR_SPREAD) ** 2
    return float(usual * _FACTORS[np.argmax(likelihood + prior)])
