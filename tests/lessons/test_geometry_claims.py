"""What the Archetypes and Deep dictionaries pages claim holds, and not on one seed alone."""

import numpy as np
import pytest

from archesong.archetypes.diagnostics import hull_depth
from archesong.lessons import archetype_fits as fits
from archesong.lessons.archetype_weights import mix_of, rival_of
from archesong.lessons.layers import INSIDE, fit_cases, fit_layers, largest_weights
from archesong.lessons.point_sets import TRIANGLE, point_set

SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1.0]])
seeds = pytest.mark.parametrize("seed", range(3))


@seeds
def test_atoms_are_corners_and_centres_are_not(seed):
    points = point_set("triangle", seed=seed).points
    atoms = fits.fit_plane(points, 3, seed).atoms
    assert np.abs(atoms - TRIANGLE[[0, 2, 1]]).max() < 0.15
    assert hull_depth(points, fits.cluster_centres(points, 3, seed)).min() > 0.3


def test_only_an_outer_point_moves_the_atoms():
    cloud = point_set("clusters", 90)
    before, inner, outer = (
        fits.fit_plane(cloud.edited(edits).points, 3, n_init=3).atoms
        for edits in ({}, {-1: (0, 0)}, {-1: (1.1, -1)})
    )
    assert np.abs(inner - before).max() < 0.01 < 0.1 < np.abs(outer - before).max()


def test_a_probe_outside_is_projected_on_an_edge():
    mix = mix_of(np.array([0.25, -2]), SQUARE)
    assert mix.weights == pytest.approx([0.75, 0.25, 0, 0])
    assert mix.residual == pytest.approx(2)
    assert rival_of(mix) is None


def test_weights_are_unique_on_three_atoms_and_not_on_four():
    probe = np.array([0.6, 0.3])
    assert rival_of(mix_of(probe, SQUARE[:3])) is None
    mix = mix_of(probe, SQUARE)
    rival = rival_of(mix)
    assert np.abs(rival.weights - mix.weights).max() > 0.2
    for other in rival, mix.blended(rival, 0.5):
        assert other.projection == pytest.approx(probe)
        assert other.weights.min() >= 0 and other.weights.sum() == pytest.approx(1)


def test_each_step_has_the_loss_of_its_atoms_and_none_raises_it():
    points = point_set("moons").points
    fit = fits.fit_plane(points, 4, init="random")
    assert len(fit.losses) > 5 and (np.diff(fit.losses) <= 0).all()
    recomputed = [fits.squared_loss(points, atoms) for atoms in fit.history]
    assert recomputed == pytest.approx(fit.losses, rel=1e-3)


def test_starts_agree_only_where_there_are_corners():
    def spread(name):
        by_start = fits.fits_by_start(point_set(name).points, 3)
        return np.ptp([fit.loss for own in by_start.values() for fit in own])

    assert spread("triangle") < 0.05 and spread("gaussian") > 1


@seeds
@pytest.mark.parametrize(
    ("n_points", "n_atoms", "resists"), [(200, 3, True), (200, 4, False), (30, 3, False)]
)
def test_when_the_robust_loss_resists_an_outlier(n_points, n_atoms, resists, seed):
    points = point_set("outliers", n_points, seed).points
    both = fits.fits_by_loss(points, n_atoms, seed)
    assert fits.capture(points, both["squared"].atoms) > 0.7
    assert fits.capture(points, both["huber"].atoms) == pytest.approx(1 - resists, abs=0.1)


@seeds
def test_spare_atoms_are_on_the_hull_and_need_not_be(seed):
    points = point_set("gaussian", seed=seed).points
    atoms = fits.fit_plane(points, 24, seed).atoms
    spare = fits.spare_atoms(atoms)
    moved = fits.moved_inside(atoms, spare, 0.6)
    assert spare.sum() > 8 and hull_depth(points, atoms).max() < 1e-4
    assert hull_depth(points, moved[spare]).min() > 0.3
    assert fits.squared_loss(points, moved) == pytest.approx(0, abs=1e-6)


def test_the_elbow_and_the_stability_find_three_corners():
    choice = fits.choose_count(point_set("triangle").points, 5)
    assert choice.explained[1] < 0.7 and choice.explained[2] > 0.99
    assert np.argmax([stability.score for stability in choice.stabilities[1:]]) == 1


@seeds
def test_deep_atoms_move_inside_and_mostly_in_the_first_layers(seed):
    layers = fit_layers(point_set("gaussian", 600, seed).points, [20] * 9, seed)
    assert layers.depths[0].max() < 1e-4 and (layers.depths[2] > INSIDE).sum() >= 5
    assert layers.shifts()[:2].mean() > layers.shifts()[2:].mean()
    for layer, of in (1, 0), (2, 0), (8, 3):
        mix = layers.mix(layer, layers.most_mixed(layer), of)
        assert mix.residual < 1e-6 and mix.weights.sum() == pytest.approx(1)


@seeds
def test_when_deep_atoms_stay_at_the_hull(seed):
    cases = fit_cases(point_set("gaussian", 600, seed).points, 20, seed).values()
    few, far, widening, narrowing = (layers.depths[2].mean() for layers in cases)
    assert max(few, far) < 0.15 and min(widening, narrowing) > 0.3


def test_layers_copy_three_corners():
    first, _, third = fit_layers(point_set("triangle", 600).points, [3] * 3).dictionaries
    assert np.sort(third, axis=0) == pytest.approx(np.sort(first, axis=0), abs=0.03)


def test_layers_copy_in_many_dimensions():
    largest = largest_weights([20] * 3)
    assert largest[2].mean() < 0.93 and largest[390].mean() > 0.98
