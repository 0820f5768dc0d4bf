"""The engine's time for one change on the teaching pages in the plane, against 100 ms.

A change is the fitting and the laying out of marks that one part of a page asks for, on 1,000
points. Each row is timed on every ready set with several seeds, after compilation, on one thread.
Streamlit and the browser are left out.
"""

import time
from collections.abc import Callable
from itertools import product

import numpy as np

from archesong.lessons import archetype_fits as fits
from archesong.lessons.archetype_weights import mix_of, rival_of
from archesong.lessons.labelled_sets import LabelledSets
from archesong.lessons.layers import fit_cases, fit_layers
from archesong.lessons.pairs import match
from archesong.lessons.point_sets import SET_TITLES, PointSet, point_set
from archesong.lessons.selection_rules import choices
from archesong.plots import archetypes as plots
from archesong.plots.layers import family_scenes, layer_scene
from archesong.plots.pairs import plane_scene
from archesong.plots.selection_rules import rule_scenes
from archesong.threads import limit_threads

BUDGET_MILLISECONDS = 100
N_POINTS, N_ATOMS = 1_000, 20


def three_layers(cloud: PointSet, seed: int) -> object:
    layers = fit_layers(cloud.points, [N_ATOMS] * 3, seed)
    return family_scenes(cloud, layers, 2, layers.most_mixed(2))


def nine_layers(cloud: PointSet, seed: int) -> object:
    layers = fit_layers(cloud.points, [N_ATOMS] * 9, seed)
    return [layer_scene(cloud, layers, layer) for layer in range(9)]


def four_stacks(cloud: PointSet, seed: int) -> object:
    return [
        layer_scene(cloud, stack, 2) for stack in fit_cases(cloud.points, N_ATOMS, seed).values()
    ]


def corners(cloud: PointSet, seed: int) -> object:
    atoms = fits.fit_plane(cloud.points, N_ATOMS, seed, n_init=3).atoms
    centres = fits.cluster_centres(cloud.points, N_ATOMS, seed)
    return plots.polytope_scene(cloud, atoms, hull=True, centres=centres)


def recipes(cloud: PointSet, seed: int) -> object:
    mix = mix_of(np.array([0.1, 0.1]), fits.fit_plane(cloud.points, N_ATOMS, seed).atoms)
    return [plots.mix_scene(cloud, shown) for shown in (mix, rival_of(mix) or mix, mix)]


def steps(cloud: PointSet, seed: int) -> object:
    return plots.steps_scene(cloud, fits.fit_plane(cloud.points, N_ATOMS, seed, init="random"))


def starts(cloud: PointSet, seed: int) -> object:
    by_start = fits.fits_by_start(cloud.points, N_ATOMS, seed)
    return [plots.starts_scene(cloud, own, start) for start, own in by_start.items()]


def outliers(cloud: PointSet, seed: int) -> object:
    both = fits.fits_by_loss(cloud.points, N_ATOMS, seed).values()
    return [
        (plots.outlier_scene(cloud, f.atoms), fits.capture(cloud.points, f.atoms)) for f in both
    ]


def spares(cloud: PointSet, seed: int) -> object:
    atoms = fits.fit_plane(cloud.points, N_ATOMS, seed).atoms
    return plots.spare_scene(cloud, atoms, fits.spare_atoms(atoms), "")


def pairs(cloud: PointSet, seed: int) -> object:
    """Twenty sets of two classes, each class with three layers."""
    sets = LabelledSets.stack(np.array_split(cloud.points, 20), ["a"] * 10 + ["b"] * 10)
    matching = match(sets, N_ATOMS, 3, seed)
    return plane_scene(matching, (0, 10), 1.0, 0), matching.gram(1.0)


def rules(cloud: PointSet, seed: int) -> object:
    atoms = fits.fit_plane(cloud.points, N_ATOMS, seed).atoms
    return rule_scenes(atoms, cloud.points, choices(atoms, cloud.points), 0, [], (-1, -1, 1, 1))


Change = Callable[[PointSet, int], object]
CHANGES: dict[str, Change] = {
    "Deep dictionaries: three layers": three_layers,
    "Deep dictionaries: nine layers": nine_layers,
    "Deep dictionaries: four stacks of three layers": four_stacks,
    "Archetypes: corners (three starts, and k-means)": corners,
    "Archetypes: weights and their rival": recipes,
    "Archetypes: steps": steps,
    "Archetypes: starts (nine fits)": starts,
    "Archetypes: outliers (six fits)": outliers,
    "Archetypes: spare atoms": spares,
    "Local-vector pairs: three layers for each of two classes": pairs,
    "Nearest or simplex: both choices and both fields": rules,
}


def row(title: str, change: Change, n_seeds: int) -> str:
    change(point_set("ring", 50), 0)
    times = []
    for name, seed in product(SET_TITLES, range(n_seeds)):
        start = time.thread_time()
        change(point_set(name, N_POINTS, seed), seed)
        times.append(1e3 * (time.thread_time() - start))
    within = sum(taken < BUDGET_MILLISECONDS for taken in times)
    return f"| {title} | {np.median(times):.0f} | {max(times):.0f} | {within} of {len(times)} |"


def main(n_seeds: int = 5) -> None:
    print(f"One change on {N_POINTS:,} points with {N_ATOMS} atoms, in CPU time.\n")
    print(f"| Part | Median (ms) | Slowest (ms) | Under {BUDGET_MILLISECONDS} ms |")
    print("|---|--:|--:|--:|")
    with limit_threads(1):
        for title, change in CHANGES.items():
            print(row(title, change, n_seeds))
        title = "Archetypes: scree and stability, 1 to 8 atoms (96 fits; once a set, then cached)"
        print(row(title, lambda cloud, seed: fits.choose_count(cloud.points, seed=seed), 1))


if __name__ == "__main__":
    main()
