"""Archetypal analysis and its deep form, as scikit-learn estimators."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from archesong.archetypes.coding import SimplexCoder, as_matrix, simplex_encode, squared_norms
from archesong.archetypes.solver import Solver
from archesong.archetypes.starts import STARTS
from archesong.arrays import Floats
from archesong.errors import SettingError
from archesong.progress import Progress, silent, stage
from archesong.threads import single_threaded_blas

LOSSES = ("squared", "huber")
Seed = int | np.random.RandomState | None


class _Layer(NamedTuple):
    weights: list[csr_array]  # The atoms as mixes of samples, at the start and after each step.
    losses: Floats


class _Archetypes(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The settings, checks and single-layer fit that both estimators share."""

    loss: str
    huber_delta: float
    init: str
    n_init: int
    max_iter: int
    tol: float
    random_state: Seed
    archetypes_: Floats

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """The reconstructions of the samples whose convex weights are `X`."""
        check_is_fitted(self)
        codes = as_matrix(X, "weights")
        if codes.shape[1] != len(self.archetypes_):
            raise SettingError(f"Expected {len(self.archetypes_)} weights a row: {codes.shape}.")
        return codes @ self.archetypes_

    @property
    def _n_features_out(self) -> int:
        return len(self.archetypes_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _checked(self, X: ArrayLike, *, reset: bool) -> Floats:
        if not reset:
            check_is_fitted(self)
        try:
            return validate_data(self, X, dtype=[np.float64, np.float32], reset=reset)
        except ValueError as error:
            raise SettingError(str(error)) from error

    def _check_settings(self, sizes: Sequence[int]) -> None:
        counts = [("The number of atoms", size) for size in sizes]
        for name, count in [*counts, ("n_init", self.n_init), ("max_iter", self.max_iter)]:
            if not isinstance(count, Integral) or count < 1:
                raise SettingError(f"{name} must be a whole number from 1 up, not {count!r}.")
        for name, choice, choices in ("loss", self.loss, LOSSES), ("init", self.init, STARTS):
            if not isinstance(choice, str) or choice not in choices:
                raise SettingError(f"{name} must be one of {', '.join(choices)}, not {choice!r}.")
        if not (isinstance(self.tol, Real) and self.tol >= 0):
            raise SettingError(f"tol must be a number from 0 up, not {self.tol!r}.")
        if not (isinstance(self.huber_delta, Real) and 0 < self.huber_delta < np.inf):
            raise SettingError(f"huber_delta must be a number above 0, not {self.huber_delta!r}.")

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

    def _fit_layer(
        self,
        X: Floats,
        weights: Floats,
        n_atoms: int,
        rng: np.random.Generator,
        progress: Progress,
        *,
        is_first: bool,
        keep_history: bool = False,
    ) -> _Layer:
        """The best of `n_init` fits. Samples without weight take no part, even in atoms."""
        kept = np.flatnonzero(weights)
        robust = self.loss == "huber"
        with single_threaded_blas:
            solver = Solver(
                X if len(kept) == len(X) else X[kept],
                weights[kept],
                n_atoms,
                huber_delta=self.huber_delta if robust else None,
                to_hull=is_first and not robust,
            )
            solutions = [
                solver.solve(
                    STARTS[self.init],
                    rng,
                    self.max_iter,
                    self.tol,
                    stage(progress, run / self.n_init, (run + 1) / self.n_init),
                )
                for run in range(self.n_init)
            ]
        best = min(solutions, key=lambda solution: solution.losses[-1])
        progress(1.0, "Fitting archetypes")
        steps = best.mixes if keep_history else best.mixes[-1:]
        return _Layer([mixes.to_csr(kept, len(X)) for mixes in steps], np.array(best.losses))


class ArchetypalAnalysis(_Archetypes):
    """Atoms that are convex mixes of the samples, and whose convex mixes reconstruct them best.

    Minimises the sum over samples of w h(|x - a B X|), with `a` and each row of B on the simplex
    (Cutler and Breiman, 1994).

    Parameters
    ----------
    n_archetypes : the number of atoms. With fewer samples than that, atoms repeat.
    loss : "squared", h(r) = r²; or "huber", which grows as 2 δ r beyond δ.
    huber_delta : δ, as a share of the samples' median distance from their median.
    init : "k-means++", "furthest-sum" or "random".
    n_init : the number of starts, of which the one with the lowest loss is kept.
    max_iter, tol : fitting stops after `max_iter` steps, or one that gains under `tol` of the loss.
    keep_history : whether to keep the atoms of every step.

    Attributes
    ----------
    archetypes_ : (n_archetypes, n_features).
    archetype_weights_ : B, sparse (n_archetypes, n_samples): the samples that make each atom.
    loss_, loss_history_ : the final loss; and the loss at the start and after each step.
    archetype_history_ : (len(loss_history_), n_archetypes, n_features), or None if not kept.
    explained_variance_ratio_ : one minus the squared residuals over the total sum of squares.
    n_iter_ : the number of steps.
    """

    def __init__(
        self,
        n_archetypes: int = 3,
        *,
        loss: str = "squared",
        huber_delta: float = 0.1,
        init: str = "k-means++",
        n_init: int = 1,
        max_iter: int = 100,
        tol: float = 1e-3,
        keep_history: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.n_archetypes = n_archetypes
        self.loss = loss
        self.huber_delta = huber_delta
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.keep_history = keep_history
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: Any = None,
        sample_weight: ArrayLike | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Find the atoms of `X`, (n_samples, n_features). `y` is ignored."""
        self._check_settings([self.n_archetypes])
        samples = self._checked(X, reset=True)
        weights = _checked_weights(sample_weight, len(samples))
        layer = self._fit_layer(
            samples,
            weights,
            self.n_archetypes,
            self._generator(),
            progress,
            is_first=True,
            keep_history=self.keep_history,
        )
        history = np.stack([_mixed(step, samples) for step in layer.weights])
        self.archetypes_, self.archetype_weights_ = history[-1], layer.weights[-1]
        self.archetype_history_ = history if self.keep_history else None
        self.loss_history_, self.loss_ = layer.losses, float(layer.losses[-1])
        self.n_iter_ = max(len(layer.losses) - 1, 1)
        squared_error = self.loss_
        if self.loss != "squared":
            residuals = SimplexCoder(self.archetypes_).encode_sparse(samples).residuals
            squared_error = float((weights * residuals).sum())
        self.explained_variance_ratio_ = _explained(squared_error, samples, weights)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The convex weights of each sample on the atoms, (n_samples, n_archetypes)."""
        return simplex_encode(self._checked(X, reset=False), self.archetypes_)


class DeepArchetypalAnalysis(_Archetypes):
    """Archetypal analysis of the samples, then of their codes, and so on (Thakur and Rajan, 2019).

    `layers` gives the number of atoms in each layer. The other parameters are those of
    `ArchetypalAnalysis`, and hold for every layer.

    Attributes
    ----------
    dictionaries_ : each layer's atoms in the samples' space. `archetypes_` is the last.
    codes_ : each layer's convex weights of the training samples, (n_samples, n_atoms).
    archetype_weights_ : each layer's atoms as sparse mixes of the samples, (n_atoms, n_samples).
    mixing_weights_ : for each layer after the first, its atoms as mixes of the layer above's.
    loss_histories_ : each layer's loss on its own input, at the start and after each step.
    n_iter_ : the most steps that a layer took.
    """

    def __init__(
        self,
        layers: Sequence[int] = (20, 20, 20),
        *,
        loss: str = "squared",
        huber_delta: float = 0.1,
        init: str = "k-means++",
        n_init: int = 1,
        max_iter: int = 100,
        tol: float = 1e-3,
        random_state: Seed = None,
    ) -> None:
        self.layers = layers
        self.loss = loss
        self.huber_delta = huber_delta
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: Any = None,
        sample_weight: ArrayLike | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Find each layer's atoms in turn. `y` is ignored."""
        if np.ndim(self.layers) != 1 or not len(self.layers):
            raise SettingError(f"layers must list each layer's size, not {self.layers!r}.")
        self._check_settings(self.layers)
        samples = inputs = self._checked(X, reset=True)
        weights, rng = _checked_weights(sample_weight, len(samples)), self._generator()
        fitted, own_atoms, codes = [], [], []
        for depth, n_atoms in enumerate(self.layers):
            part = stage(progress, depth / len(self.layers), (depth + 1) / len(self.layers))
            layer = self._fit_layer(inputs, weights, n_atoms, rng, part, is_first=depth == 0)
            fitted.append(layer)
            own_atoms.append(_mixed(layer.weights[-1], inputs))
            inputs = simplex_encode(inputs, own_atoms[-1])
            codes.append(inputs)

        self.codes_, self.mixing_weights_ = codes, own_atoms[1:]
        self.archetype_weights_ = [fitted[0].weights[-1]]
        for mixing in self.mixing_weights_:
            self.archetype_weights_.append(csr_array(mixing) @ self.archetype_weights_[-1])
        self.dictionaries_ = [own_atoms[0]]
        for mixing in self.mixing_weights_:
            self.dictionaries_.append(_mixed(csr_array(mixing), self.dictionaries_[-1]))
        self.archetypes_ = self.dictionaries_[-1]
        self.loss_histories_ = [layer.losses for layer in fitted]
        self.n_iter_ = max(1, *(len(losses) - 1 for losses in self.loss_histories_))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The last layer's convex weights, found by coding through each layer in turn."""
        codes = self._checked(X, reset=False)
        for atoms in [self.dictionaries_[0], *self.mixing_weights_]:
            codes = simplex_encode(codes, atoms)
        return codes


def _mixed(weights: csr_array, X: Floats) -> Floats:
    """`weights @ X` in the type of `X`, without converting the rows that play no part."""
    used = np.unique(weights.indices)
    return (weights[:, used] @ X[used]).astype(X.dtype, copy=False)


def _explained(squared_error: float, X: Floats, weights: Floats) -> float:
    mean = np.einsum("i,ij->j", (weights / weights.sum()).astype(X.dtype), X)
    total = float((weights * squared_norms(X - mean)).sum())
    return 1 - squared_error / total if total > 0 else 1.0


def _checked_weights(sample_weight: ArrayLike | None, n_samples: int) -> Floats:
    if sample_weight is None:
        return np.ones(n_samples)
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape != (n_samples,):
        raise SettingError(f"sample_weight has shape {weights.shape}, not ({n_samples},).")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise SettingError("Sample weights must be finite, not negative, and not all zero.")
    return weights
