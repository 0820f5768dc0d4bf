"""The compiled inner loops. Both halves of archetypal analysis come down to `_minimise`.

Each kernel is called with one set of types, and is written in plain loops, so that compiling is
short. They share a file because numba's cache does not notice a change to a helper in another.

A sparse convex mix is three things: its `support` (indices), their `weights`, and the `size` of
the part of those arrays that is in use. Indices are made unsigned in the hottest loops, which
spares numba's check for negative ones.
"""

from typing import Any

import numpy as np
from numba import njit

from archesong.arrays import Floats, Integers

_ARITHMETIC: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "reassoc"}}
_kernel = njit(nogil=True, cache=True, **_ARITHMETIC)
_UNWRAPPED: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_helper = njit(**_UNWRAPPED, **_ARITHMETIC)

# A point nearer than this (squared, at unit scale) to the support's affine hull lies in it.
_DEPENDENT = 1e-13
_VECTORS = 6


@_helper
def _smallest(values: Floats, limit: float, found: Integers, n_wanted: int) -> int:
    """Put the indices of the smallest values under `limit` in `found`, in order; count them."""
    n_found = 0
    for index in range(len(values)):
        value = values[index]
        if value < limit:
            n_found = min(n_found + 1, n_wanted)
            place = n_found - 1
            while place > 0 and values[found[place - 1]] > value:
                found[place] = found[place - 1]
                place -= 1
            found[place] = index
            if n_found == n_wanted:
                limit = values[found[n_found - 1]]
    return n_found


@_helper
def _minimise(
    gram: Floats,
    linear: Floats,
    tolerance: float,
    support: Integers,
    weights: Floats,
    size: int,
    factor: Floats,
    work: Floats,
    shortlist: Integers,
) -> tuple[int, float]:
    """Minimise w'Gw - 2 linear'w over the simplex by an active set, from the mix that is given.

    Returns the new size and the minimum, and leaves the largest weight first. The support's block
    of G + 1 is kept as L D L', with L in `factor`. Adding 1 changes nothing on the simplex, and
    makes the block positive definite exactly when the support is affinely independent.
    """
    n_points = len(linear)
    gradient, row, inverse_pivot = work[0], work[1], work[2]
    solved_linear, solved_ones, optimum = work[3], work[4], work[5]
    if size == 0:
        nearest = 0
        for point in range(n_points):
            gradient[point] = gram[point, point] - 2 * linear[point]
            if gradient[point] < gradient[nearest]:
                nearest = point
        support[0], weights[0], size = nearest, 1.0, 1

    # A constant in `linear` moves no weight, but a far sample's would swamp them in rounding.
    base = linear[support[0]]
    n_factored, n_listed, entered, level = 0, 0, -1, 0.0
    # Each round lowers the objective, so the bound only stops rounding errors from cycling.
    for _ in range(100 + 20 * n_points):
        leaving = -1
        while n_factored < size:
            a, point = n_factored, support[n_factored]
            pivot, own_linear, own_one = gram[point, point] + 1, linear[point] - base, 1.0
            # Forward substitution, two entries at a time so that their sums overlap in the CPU.
            for b in range(0, a, 2):
                first = gram[point, np.uint32(support[b])] + 1
                second = gram[point, np.uint32(support[b + 1])] + 1
                for c in range(b):
                    first -= row[c] * factor[b, c]
                    second -= row[c] * factor[b + 1, c]
                row[b], row[b + 1] = first, second - first * factor[b + 1, b]
            for b in range(a):
                factor[a, b] = scaled = row[b] * inverse_pivot[b]
                pivot -= row[b] * scaled
                own_linear -= scaled * solved_linear[b]
                own_one -= scaled * solved_ones[b]
            if pivot < _DEPENDENT * (gram[point, point] + 1):
                leaving = a
                break
            inverse_pivot[a], solved_linear[a], solved_ones[a] = 1 / pivot, own_linear, own_one
            n_factored += 1

        if leaving < 0:
            # The optimum on the support's affine hull, where every gradient equals `level`.
            free_sum, unit_sum = 0.0, 0.0
            for a in range(size):
                free_sum += solved_ones[a] * inverse_pivot[a] * solved_linear[a]
                unit_sum += solved_ones[a] * inverse_pivot[a] * solved_ones[a]
            multiplier = (1 - free_sum) / unit_sum
            level = multiplier - 1 - base
            step = 2.0
            for a in range(size):
                optimum[a] = (solved_linear[a] + multiplier * solved_ones[a]) * inverse_pivot[a]
            for a in range(size - 1, -1, -1):
                weight = optimum[a]
                for b in range(a):
                    optimum[b] -= factor[a, b] * weight
                if weight <= 0 and size > 1:
                    reach = weights[a] / (weights[a] - weight + 1e-300)
                    if reach < step:
                        step, leaving = reach, a
            step = min(step, 1.0)
            for a in range(size):
                weights[a] = max(weights[a] + step * (optimum[a] - weights[a]), 0.0)

        if leaving >= 0:
            was_noise = support[leaving] == entered
            size -= 1
            for a in range(leaving, size):
                support[a], weights[a] = support[a + 1], weights[a + 1]
            n_factored, entered = leaving, -1
            if was_noise:
                break
            continue

        # The steepest point enters. Looking at all of them is dear, so try the last look's best.
        place, steepest, entered = -1, level - tolerance, -1
        n_kept = 0
        for c in range(n_listed):
            candidate = np.uint32(shortlist[c])
            slope = -linear[candidate]
            for a in range(size):
                slope += weights[a] * gram[np.uint32(support[a]), candidate]
            if slope < steepest:
                place, steepest = n_kept, slope
            shortlist[n_kept] = candidate
            n_kept += slope < level  # One that has turned uphill seldom turns back.
        n_listed = n_kept
        if place < 0:
            for point in range(n_points):
                gradient[point] = -linear[point]
            for a in range(0, size - 3, 4):
                i, j, k, m = support[a], support[a + 1], support[a + 2], support[a + 3]
                wi, wj, wk, wm = weights[a], weights[a + 1], weights[a + 2], weights[a + 3]
                for point in range(n_points):
                    pair = wi * gram[i, point] + wj * gram[j, point]
                    gradient[point] += pair + wk * gram[k, point] + wm * gram[m, point]
            for a in range(size - size % 4, size):
                i, wi = support[a], weights[a]
                for point in range(n_points):
                    gradient[point] += wi * gram[i, point]
            for a in range(size):
                gradient[support[a]] = np.inf
            n_listed = _smallest(gradient[:n_points], steepest, shortlist, len(shortlist))
            if n_listed == 0:
                break
            place, entered = 0, shortlist[0]
        if size == len(support):
            break
        support[size], weights[size] = shortlist[place], 0.0
        size += 1
        n_listed -= 1
        shortlist[place] = shortlist[n_listed]

    # Small weights are the likeliest to leave next time, and the last rows the cheapest to redo.
    total, minimum = 0.0, level
    for a in range(size):
        total += weights[a]
    for a in range(size):
        point, weight, b = support[a], weights[a] / total, a
        minimum -= weight * linear[point]
        while b > 0 and weights[b - 1] < weight:
            support[b], weights[b] = support[b - 1], weights[b - 1]
            b -= 1
        support[b], weights[b] = point, weight
    return size, minimum


@_kernel
def code_rows(
    gram: Floats,
    products: Floats,
    norms: Floats,
    precision: float,
    supports: Integers,
    weights: Floats,
    sizes: Integers,
) -> Floats:
    """Bring each row's mix of atoms to its optimum, in place. Returns the squared residuals.

    `products` are the rows' with the atoms, and `norms` the rows' squared lengths.
    """
    n_atoms, capacity = len(gram), supports.shape[1]
    factor, work = np.empty((capacity, capacity)), np.empty((_VECTORS, n_atoms))
    shortlist = np.empty(min(4 + n_atoms // 32, 48), np.int32)
    residuals = np.empty(len(norms))
    for i in range(len(norms)):
        tolerance = precision * (1 + np.sqrt(norms[i]))
        sizes[i], minimum = _minimise(
            gram, products[i], tolerance, supports[i], weights[i], sizes[i], factor, work, shortlist
        )
        residuals[i] = max(norms[i] + minimum, 0.0)
    return residuals


@_kernel
def add_moments(
    X: Floats,
    row_weights: Floats,
    supports: Integers,
    weights: Floats,
    sizes: Integers,
    cross: Floats,
    usage: Floats,
) -> None:
    """Add A'WX to `cross` and A'WA to `usage`, for sparse codes A and row weights W."""
    # Stores are the bottleneck, so an atom's rows wait until four can be added at once.
    rows, shares = np.zeros((len(cross), 4), np.int64), np.zeros((len(cross), 4), np.float32)
    n_waiting = np.zeros(len(cross), np.int64)
    for i in range(len(X)):
        for a in range(sizes[i]):
            atom, weight = supports[i, a], row_weights[i] * weights[i, a]
            for b in range(sizes[i]):
                usage[atom, supports[i, b]] += weight * weights[i, b]
            place = n_waiting[atom]
            rows[atom, place], shares[atom, place], n_waiting[atom] = i, weight, (place + 1) % 4
            if place == 3:
                _add_four(cross[atom], X, rows[atom], shares[atom])
    for atom in range(len(cross)):
        for place in range(n_waiting[atom], 4):
            shares[atom, place] = 0
        _add_four(cross[atom], X, rows[atom], shares[atom])


@_helper
def _add_four(total: Floats, X: Floats, rows: Integers, shares: Floats) -> None:
    i, j, k, m = rows[0], rows[1], rows[2], rows[3]
    wi, wj, wk, wm = shares[0], shares[1], shares[2], shares[3]
    for f in range(len(total)):
        total[f] += wi * X[i, f] + wj * X[j, f] + wk * X[k, f] + wm * X[m, f]


@_kernel
def gather_candidates(
    X: Floats, slopes: Floats, supports: Integers, sizes: Integers, counts: Integers, grams: Floats
) -> None:
    """Extend each atom's support to `counts` with the steepest samples, and take their Gram."""
    points, slope = np.zeros((supports.shape[1] + 3, X.shape[1])), np.empty(len(X))
    for atom in range(len(supports)):
        size, count, support, gram = sizes[atom], counts[atom], supports[atom], grams[atom]
        for i in range(len(X)):
            slope[i] = slopes[atom, i]
        for a in range(size):
            slope[support[a]] = np.inf
        if size < count:
            _smallest(slope, np.inf, support[size:], count - size)
        for a in range(count):
            sample = support[a]
            for f in range(X.shape[1]):
                points[a, f] = X[sample, f]
            for b in range(0, a + 1, 4):
                p0 = p1 = p2 = p3 = 0.0
                for f in range(X.shape[1]):
                    p0 += points[a, f] * points[b, f]
                    p1 += points[a, f] * points[b + 1, f]
                    p2 += points[a, f] * points[b + 2, f]
                    p3 += points[a, f] * points[b + 3, f]
                products = p0, p1, p2, p3
                for c in range(min(4, a + 1 - b)):
                    gram[a, b + c] = gram[b + c, a] = products[c]


@_kernel
def move_atoms(
    X: Floats,
    cross: Floats,
    usage: Floats,
    grams: Floats,
    counts: Integers,
    atoms: Floats,
    supports: Integers,
    weights: Floats,
    sizes: Integers,
) -> None:
    """Move each atom in turn to the best mix of its candidates, with the codes held still."""
    (n_atoms, width), n_features = supports.shape, X.shape[1]
    factor, work = np.empty((width, width)), np.empty((_VECTORS, width))
    target, linear = np.empty(n_features), np.empty(width)
    chosen, candidates = np.empty(width, np.int32), np.empty(width, np.int32)
    shortlist = np.empty(4, np.int32)
    for atom in range(n_atoms):
        if usage[atom, atom] <= 0:
            continue
        # With the other atoms fixed, the loss is the squared distance from this target.
        for feature in range(n_features):
            target[feature] = cross[atom, feature]
        for other in range(n_atoms):
            shared = usage[atom, other]
            if other != atom and shared != 0:
                for feature in range(n_features):
                    target[feature] -= shared * atoms[other, feature]
        for a in range(counts[atom]):
            sample, product = supports[atom, a], 0.0
            for feature in range(n_features):
                product += X[sample, feature] * target[feature]
            linear[a], chosen[a], candidates[a] = product / usage[atom, atom], a, sample
        sizes[atom], _ = _minimise(
            grams[atom],
            linear[: counts[atom]],
            1e-9,
            chosen,
            weights[atom],
            sizes[atom],
            factor,
            work,
            shortlist,
        )
        for feature in range(n_features):
            atoms[atom, feature] = 0
        for a in range(sizes[atom]):
            sample, weight = candidates[chosen[a]], weights[atom, a]
            supports[atom, a] = sample
            for feature in range(n_features):
                atoms[atom, feature] += weight * X[sample, feature]
