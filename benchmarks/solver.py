"""Fitting and coding beside SPAMS, on standardised 390-D MFCC frames of birds20.

Times are taken after compilation. SPAMS runs without its FISTA steps and with `computeXtX`, at
whichever thread setting is fastest for each task. Both sides' atoms are scored by the same code.
With `--cpu` both sides get one thread and CPU time is measured, which a busy machine spoils less.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from statistics import median

import numpy as np
import spams
from threadpoolctl import threadpool_limits

from archesong.archetypes import ArchetypalAnalysis, DeepArchetypalAnalysis, SimplexCoder
from archesong.archetypes import simplex_encode as encode
from archesong.arrays import Floats
from archesong.datasets import load_dataset, map_clips
from archesong.sound.front_ends import MfccFrontEnd
from archesong.threads import limit_threads, thread_count
from benchmarks import DATA

SEEDS = range(5)
MOST_STEPS = 100
NO_LOSS = 1e-6  # what float32 products can resolve


def real_frames() -> Floats:
    """At least 100,000 frames, shuffled."""
    examples = load_dataset(DATA / "birds20.csv").examples
    few = examples[::20]
    front_end = MfccFrontEnd(segmentation="none")
    front_end.fit([example.read() for example in few], [example.label for example in few])
    frames = np.vstack(map_clips(lambda clip: front_end.transform(clip)["mfcc"].vectors, examples))
    assert len(frames) >= 100_000, len(frames)
    frames = np.random.default_rng(0).permutation(frames)[:100_000]
    return (frames - frames.mean(axis=0)) / frames.std(axis=0)


def timed(work: Callable[[], object], repeats: int = 1) -> tuple[float, object]:
    """The shortest time of `work`, and its result."""
    clock = time.perf_counter if thread_count() > 1 else time.process_time
    times = []
    for _ in range(repeats):
        start = clock()
        result = work()
        times.append(clock() - start)
    return min(times), result


def loss(X: Floats, atoms: Floats) -> float:
    """The squared residuals over the total sum of squares."""
    X = X.astype(np.float64)
    residuals = SimplexCoder(atoms).encode_sparse(X).residuals
    return max(residuals.mean() / X.var(axis=0).sum(), NO_LOSS)


@contextmanager
def silenced() -> Iterator[None]:
    """SPAMS prints every step from C++."""
    saved = os.dup(1)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def columns(X: Floats) -> Floats:
    return np.asfortranarray(X.T, np.float64)


def at_best_threads(trial: Callable[..., object]) -> Callable[..., tuple[float, object]]:
    """A timer for SPAMS calls, at the counts of its own and BLAS's threads that suit `trial`."""

    def run(own: int, blas: int, work: Callable[..., object], repeats: int = 1):
        with threadpool_limits(blas, user_api="blas"), silenced():
            return timed(partial(work, numThreads=own), repeats)

    settings = product(sorted({1, thread_count()}), repeat=2)
    return partial(run, *min(settings, key=lambda setting: run(*setting, trial)[0]))


def spams_fit(X: Floats, n_atoms: int, steps: int) -> Callable[..., Floats]:
    return partial(
        spams.archetypalAnalysis,
        columns(X),
        p=n_atoms,
        stepsFISTA=0,
        stepsAS=steps,
        computeXtX=True,
    )


def time_to_reach(X: Floats, n_atoms: int, goal: float, seed: int) -> float:
    """The time of the shortest fit whose loss is no more than `goal`; infinite if there is none."""
    model = ArchetypalAnalysis(n_atoms, tol=0, random_state=seed)
    total = len(X) * X.var(axis=0, dtype=np.float64).sum()
    for steps in 10, 30, MOST_STEPS:
        reached = model.set_params(max_iter=steps).fit(X).loss_history_ <= goal * total
        if reached.any():
            model.set_params(max_iter=max(int(reached.argmax()), 1))
            return timed(partial(model.fit, X))[0]
    return np.inf


def compare_fits(name: str, X: Floats, n_atoms: int, steps: int, early: int, seeds: range) -> None:
    timer = at_best_threads(spams_fit(X[:5000], n_atoms, 2))
    seconds, atoms = timer(spams_fit(X, n_atoms, steps))
    peer_loss = loss(X, atoms.T)
    early_seconds, early_atoms = (
        (seconds, atoms) if early == steps else timer(spams_fit(X, n_atoms, early))
    )
    early_loss = loss(X, early_atoms.T)

    runs = [timed(partial(ArchetypalAnalysis(n_atoms, random_state=s).fit, X)) for s in seeds]
    ours = median(seconds for seconds, _ in runs)
    losses = [loss(X, model.archetypes_) for _, model in runs]
    equal = median(time_to_reach(X, n_atoms, early_loss, seed) for seed in seeds)
    print(
        f"| {name}, {n_atoms} atoms | {steps} steps, {seconds:.2f} s, {peer_loss:.4g} "
        f"| {ours:.3f} s, {median(losses):.4g} | {seconds / ours:.0f}x "
        f"| {median(losses) / peer_loss - 1:+.2%} (worst {max(losses) / peer_loss - 1:+.2%}) "
        f"| {early} steps, {early_seconds:.2f} s, {early_loss:.4g} "
        f"| {equal:.3f} s, {early_seconds / equal:.0f}x |",
        flush=True,
    )


def compare_coding(X: Floats, atoms: Floats) -> None:
    peer = partial(spams.decompSimplex, columns(X), columns(atoms), computeXtX=True)
    seconds, codes = at_best_threads(peer)(peer, repeats=3)
    ours, our_codes = timed(partial(encode, X, atoms), repeats=3)
    errors = [np.square(X - weights @ atoms).sum() for weights in (our_codes, codes.T.toarray())]
    print(
        f"| Coding {len(X):,} frames on {len(atoms):,} atoms | {seconds:.2f} s | {ours:.3f} s "
        f"| {seconds / ours:.1f}x, residuals {errors[0] / errors[1] - 1:+.4%} |"
    )


def time_alone(name: str, work: Callable[[], object], repeats: int) -> None:
    print(f"| {name} | | {1000 * timed(work, repeats)[0]:.3g} ms | |")


def compare() -> None:
    frames = real_frames()
    plane = np.random.default_rng(0).normal(size=(1000, 2))
    DeepArchetypalAnalysis().fit(plane)

    print(f"Threads: {thread_count()}. Ours: the median of {len(SEEDS)} seeds (one at 100,000).\n")
    print("| Fit | SPAMS | Our defaults | Speed | Loss | SPAMS stopped early | Ours to that loss |")
    print("|---|---|---|---|---|---|---|", flush=True)
    compare_fits("2,000 frames", frames[:2000], 25, 50, 15, SEEDS)
    compare_fits("5,000 frames", frames[:5000], 128, 50, 15, SEEDS)
    compare_fits("1,000 2-D points", plane, 3, 50, 15, SEEDS)
    compare_fits("1,000 2-D points", plane, 20, 50, 15, SEEDS)
    compare_fits("100,000 frames", frames, 25, 5, 5, SEEDS[:1])

    print("\n| Work | SPAMS | Ours | Speed |\n|---|---|---|---|", flush=True)
    sets = np.split(frames[:25_000], 50)
    joint = np.vstack([ArchetypalAnalysis(25, random_state=0).fit(X).archetypes_ for X in sets])
    compare_coding(frames[-4000:], joint)
    coder = SimplexCoder(joint[:128])
    time_alone("Coding 10 frames on 128 atoms", partial(coder.encode_sparse, frames[:10]), 100)
    for name, X, n_atoms in ("1,000 2-D points", plane, 20), ("5,000 frames", frames[:5000], 128):
        deep = DeepArchetypalAnalysis((n_atoms,) * 3, random_state=0)
        time_alone(f"Three layers of {n_atoms} atoms, {name}", partial(deep.fit, X), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="one thread, and CPU time")
    with limit_threads(1 if parser.parse_args().cpu else thread_count()):
        compare()


if __name__ == "__main__":
    main()
