"""One-vs-rest support vector machines on a kernel matrix that is already computed."""

from typing import NamedTuple

import numpy as np

from archesong.arrays import Floats, Integers
from archesong.errors import SettingError
from archesong.progress import Progress, silent
from archesong.threads import map_threads

MOST_EXAMPLES = 20_000
"""The kernel matrix of so many takes 3.2 GB."""


class Machines(NamedTuple):
    """The SVMs of all classes, as plain arrays."""

    coefficients: Floats
    """Shape (training examples, classes); zero for an example that is no support vector."""
    intercepts: Floats

    def scores(self, kernel: Floats) -> Floats:
        """Decision values, from the kernel between new examples (rows) and the training ones."""
        return kernel @ self.coefficients + self.intercepts


def check_kernel_size(n_examples: int) -> None:
    """Refuse a training set whose kernel matrix would not fit in memory."""
    if n_examples > MOST_EXAMPLES:
        raise SettingError(f"a kernel method takes at most {MOST_EXAMPLES:,} training examples")


def one_vs_rest(
    kernel: Floats, targets: Integers, C: float, progress: Progress = silent
) -> Machines:
    """An SVM for each class against all the others, the two sides weighted alike."""
    from sklearn.svm import SVC  # only training needs it

    kernel = np.ascontiguousarray(kernel, np.float64)

    def fit(target: int) -> tuple[Floats, float]:
        machine = SVC(kernel="precomputed", C=C, class_weight="balanced")
        machine.fit(kernel, targets == target)
        coefficients = np.zeros(len(targets))
        coefficients[machine.support_] = machine.dual_coef_[0]
        return coefficients, machine.intercept_[0]

    fitted = map_threads(fit, range(targets.max() + 1), progress, "Training the SVMs")
    coefficients, intercepts = zip(*fitted, strict=True)
    return Machines(np.column_stack(coefficients), np.array(intercepts))
