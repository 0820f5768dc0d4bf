"""Archetypal analysis: minimise the loss of X - A B X, where each row of A and B is convex.

The two halves alternate. The codes A are solved exactly. Then each atom (a row of B X) is solved
exactly over the samples that it already mixes and the few that would help it most.
"""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from archesong.archetypes.coding import PRECISION, room_for_codes, squared_norms
from archesong.archetypes.hull import MAX_FACET_DIMENSIONS, Hull
from archesong.archetypes.kernels import add_moments, code_rows, gather_candidates, move_atoms
from archesong.archetypes.mixes import Mixes
from archesong.archetypes.starts import Start
from archesong.arrays import Floats
from archesong.progress import Progress
from archesong.threads import map_threads, slices

# Samples that an atom may add to its mix in one step.
_NEW_CANDIDATES = 5
# Exact steps are short, because the codes do not follow within them. A bold step aims this many
# times as far, and adds a share of the last move that grows while such steps succeed.
_OVERSHOOT = 2.4
_LEAST_MOMENTUM, _MOST_MOMENTUM = 0.5, 0.9
# A loss under this share of the variance is small already, so `tol` is a share of this instead.
_SMALL_LOSS = 1e-3
# Samples inside the polytope hold the atoms back, so in few dimensions these creep outwards.
# After this many steps they are put on the hull at once.
_STEPS_BEFORE_HULL = 8
# The share of the samples' variance that float32 products cannot resolve.
_NOISE = 2e-7
# Multiply-adds in the smallest piece of work that is worth handing to another thread.
_PIECE = 4_000_000


class Solution(NamedTuple):
    """The atoms as mixes of samples, and the loss, at the start and after each step."""

    mixes: list[Mixes]
    losses: list[float]


@dataclass(frozen=True)
class _State:
    """Atoms, and what the next step needs to know of their codes A under row weights W."""

    mixes: Mixes
    atoms: Floats
    loss: float
    residuals: Floats
    cross: Floats  # A'WX
    usage: Floats  # A'WA


class Solver:
    """One set of samples, centred and scaled, to be fitted from any number of starts."""

    def __init__(
        self, X: Floats, weights: Floats, n_atoms: int, huber_delta: float | None, to_hull: bool
    ) -> None:
        self._weights, self._n_atoms = weights / weights.sum(), n_atoms
        centred = X - X.mean(axis=0)
        extent = float(max(centred.max(), -centred.min())) or 1.0
        centred /= extent
        self._X = np.ascontiguousarray(centred, np.float32)
        spread = float(np.sqrt(squared_norms(self._X).mean())) or 1.0
        self._X /= spread
        self._norms = squared_norms(self._X)
        self._unit = float(weights.sum()) * (extent * spread) * (extent * spread)
        self._delta = None
        if huber_delta is not None:
            # Medians, so that the outliers do not set the scale that they are judged by.
            distances = np.sqrt(squared_norms(self._X - np.median(self._X, axis=0)))
            self._delta = huber_delta * (float(np.median(distances)) or 1.0)
        has_hull = X.shape[1] <= MAX_FACET_DIMENSIONS and np.ptp(X, axis=0).any()
        self._hull = Hull(self._X) if to_hull and n_atoms > 1 and has_hull else None

        # A power of two shares out evenly among cores, and depends on the data alone.
        work = len(X) * n_atoms * (X.shape[1] + 50)
        n_pieces = 2 ** int(np.log2(max(min(work / _PIECE, len(X) / 400), 1)))
        self._row_blocks = slices(len(X), -(-len(X) // min(n_pieces, 64)))
        self._atom_blocks = slices(n_atoms, -(-n_atoms // min(n_pieces, 8)))

    def solve(
        self, start: Start, rng: np.random.Generator, max_iter: int, tol: float, progress: Progress
    ) -> Solution:
        """Descend until a step gains less than `tol` of the loss. No step that loses is kept."""
        n_samples = len(self._X)
        if n_samples > self._n_atoms:
            rows = start(self._X, self._weights, self._n_atoms, rng)
        else:
            rows = np.arange(self._n_atoms) % n_samples
        codes = room_for_codes(n_samples, self._X[rows])
        state = self._code(Mixes.of_single(rows), self._X[rows].astype(np.float64), codes)
        solution = Solution([state.mixes], [state.loss * self._unit])
        velocity, on_hull, streak = None, False, 0
        for step in range(1, max_iter + 1):
            progress(1 - 0.9 ** (step - 1), "Fitting archetypes")
            on_hull = on_hull or step > _STEPS_BEFORE_HULL or step == max_iter
            if state.loss > _NOISE:
                trial = self._step(state, velocity, on_hull, codes)
                if trial.loss > state.loss and velocity is not None:
                    trial, streak = self._step(state, None, on_hull, codes), 0
            else:
                trial = state
            gain = state.loss - trial.loss
            settled = gain <= tol * max(state.loss, _SMALL_LOSS) + _NOISE
            # A bold step can gain little by overshooting, so only a plain one ends the descent.
            finished = settled and velocity is None and (on_hull or self._hull is None)
            on_hull = on_hull or settled
            streak += 1
            momentum = min(max(streak / (streak + 4), _LEAST_MOMENTUM), _MOST_MOMENTUM)
            velocity = None if settled else momentum * (trial.atoms - state.atoms)
            if gain > 0:
                state = trial
                solution.mixes.append(state.mixes)
                solution.losses.append(state.loss * self._unit)
            if finished:
                break
        if self._hull is not None:
            # This cannot raise the loss; only rounding could make it seem to.
            state = self._code(*self._pushed_out(self._hull, state.atoms), codes)
            solution.mixes.append(state.mixes)
            solution.losses.append(min(state.loss * self._unit, solution.losses[-1]))
        return solution

    def _step(self, state: _State, velocity: Floats | None, on_hull: bool, codes: Mixes) -> _State:
        mixes, atoms = self._move(state, velocity)
        if on_hull and self._hull is not None:
            mixes, atoms = self._pushed_out(self._hull, atoms)
        return self._code(mixes, atoms, codes)

    def _pushed_out(self, hull: Hull, atoms: Floats) -> tuple[Mixes, Floats]:
        mixes = hull.push_out(atoms)
        return mixes, mixes.of(self._X)

    def _code(self, mixes: Mixes, atoms: Floats, codes: Mixes) -> _State:
        """Bring `codes` to their optimum on `atoms`, starting from what they were."""
        single = atoms.astype(np.float32)
        atoms = single.astype(np.float64)
        gram, residuals = atoms @ atoms.T, np.empty(len(self._X))

        def code(rows: slice) -> tuple[float, Floats, Floats]:
            X, block = self._X[rows], codes.rows(rows)
            products = (X @ single.T).astype(np.float64)
            residuals[rows] = code_rows(
                gram, products, self._norms[rows], PRECISION[X.dtype], *block
            )
            losses, row_weights = self._weigh(residuals[rows], self._weights[rows])
            cross, usage = np.zeros_like(single), np.zeros_like(gram)
            add_moments(X, row_weights, *block, cross, usage)
            return float(losses.sum()), cross, usage

        parts = zip(*map_threads(code, self._row_blocks), strict=True)
        loss, cross, usage = (reduce(add, values) for values in parts)
        return _State(mixes, atoms, loss, residuals, cross, usage)

    def _weigh(self, residuals: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Each sample's loss, and its weight in the sum of squares that bounds the loss above."""
        if self._delta is None:
            return weights * residuals, weights
        distances = np.sqrt(residuals)
        capped = np.minimum(distances, self._delta)
        damping = self._delta / np.maximum(distances, self._delta)
        return weights * capped * (2 * distances - capped), weights * damping

    def _move(self, state: _State, velocity: Floats | None) -> tuple[Mixes, Floats]:
        """Better atoms for the present codes. With a `velocity` the step is a bold one.

        Momentum shifts what the atoms aim at, not the atoms, so they stay mixes of samples.
        """
        X, usage, atoms = self._X, state.usage, state.atoms.copy()
        balanced = usage @ atoms
        pull = state.cross - balanced
        if velocity is not None:
            pull = _OVERSHOOT * pull + usage @ velocity
        counts = np.minimum(state.mixes.sizes + _NEW_CANDIDATES, len(X))
        width = int(counts.max())
        mixes = state.mixes.padded(width)
        gradient = (-pull).astype(np.float32)
        slopes = np.empty((len(atoms), len(X)), np.float32)
        grams = np.empty((len(atoms), width, width))

        def gather(block: slice) -> None:
            supports, _, sizes = mixes.rows(block)
            gather_candidates(X, slopes[block], supports, sizes, counts[block], grams[block])

        map_threads(
            lambda rows: np.matmul(gradient, X[rows].T, out=slopes[:, rows]), self._row_blocks
        )
        map_threads(gather, self._atom_blocks)
        move_atoms(X, balanced + pull, usage, grams, counts, atoms, *mixes)

        # An atom that no sample uses feels no pull. It is of most use on the worst-coded sample.
        if len(idle := np.flatnonzero(usage.diagonal() <= 0)):
            worst = np.argsort(-state.residuals * self._weights, kind="stable")[: len(idle)]
            idle = idle[: len(worst)]
            mixes.supports[idle, 0], mixes.weights[idle, 0], mixes.sizes[idle] = worst, 1, 1
            atoms[idle] = X[worst]
        return mixes, atoms
