"""What archetypes and convex weights are: the first parts of the Archetypes page."""

import streamlit as st

from archesong.lessons.archetype_fits import (
    cluster_centres,
    fit_plane,
    moved_inside,
    spare_atoms,
    squared_loss,
)
from archesong.lessons.archetype_weights import Mix, mix_of, rival_of
from archesong.plots.archetypes import atom_name, mix_scene, polytope_scene, spare_scene
from pages.widgets.lesson import Lesson
from pages.widgets.plane_controls import above, beside, choose_atoms, choose_points, presets
from pages.widgets.point_editor import place_of
from pages.widgets.text import counted

_HEIGHT = 440


def corners(lesson: Lesson) -> None:
    stage = beside("Archetypes are the data's corners")
    with stage.controls:
        setup = choose_points(lesson, "clusters", 90)
        n_atoms = choose_atoms(lesson, 3)
        with st.container(horizontal=True):
            hull = lesson.toggle("Hull", "hull", True)
            residuals = lesson.toggle("Residuals", "residuals", True)
            means = lesson.toggle("k-means", "kmeans", True)
        points = setup.cloud.points
        fit = fit_plane(points, n_atoms, setup.seed, n_init=3)
        with presets():
            lesson.preset("A square", set="uniform", atoms=4, points=300)
            lesson.preset("No corners", set="ring", atoms=6, points=300)
            setup.offer({"archetypes": fit.atoms})
    with stage.words:
        st.markdown(
            "Each point is rebuilt as a mix of a few **atoms**, and each atom is a mix of points. "
            "Only what lies outside the atoms' polytope costs anything, so they move out to the "
            "hull. k-means looks for middles instead."
        )
        st.latex(r"\min_{A,\,B}\ \lVert X - A\,\underbrace{B X}_{\text{atoms}} \rVert^2")
        st.markdown(
            "Rows of $A$ and $B$ are never negative and sum to 1. "
            f"Variance explained: **{fit.explained:.1%}**."
        )
    centres = cluster_centres(points, n_atoms, setup.seed) if means else None
    scene = polytope_scene(setup.cloud, fit.atoms, hull=hull, residuals=residuals, centres=centres)
    with stage.picture:
        setup.draw([scene], "archetypes", height=_HEIGHT)


def weights(lesson: Lesson) -> None:
    stage = beside("Every point is a recipe of atoms")
    with stage.controls:
        setup = choose_points(lesson, "triangle")
        atoms = fit_plane(setup.cloud.points, choose_atoms(lesson, 3), setup.seed).atoms
        with presets():
            lesson.preset("Inside", probe="0.1_-0.2")
            lesson.preset("Past a corner", probe="-0.12_1.02")
            setup.offer({"archetypes": atoms})
    mix = mix_of(place_of(lesson, "probe", (0.75, 0.2))[0], atoms)
    with stage.words:
        st.markdown(
            "Drag the probe. Its **convex weights** give the nearest point of the polytope, its "
            "**projection**. Inside, the recipe is exact. Outside, a **residual** is left and the "
            "far atoms get exactly zero: codes are sparse with no penalty to make them so."
        )
        st.latex(r"\min_{a_j \ge 0,\ \sum a_j = 1}\ \lVert x - \textstyle\sum_j a_j z_j \rVert^2")
        st.markdown(f"Projection = **{_recipe(mix)}**  \nResidual = **{mix.residual:.2f}**")
    with stage.picture:
        setup.draw([mix_scene(setup.cloud, mix)], "convex-weights", height=_HEIGHT)


def many_recipes(lesson: Lesson) -> None:
    stage = above("Past three atoms, the recipe is not unique")
    with stage.controls:
        setup = choose_points(lesson, "uniform")
        atoms = fit_plane(setup.cloud.points, choose_atoms(lesson, 4), setup.seed).atoms
        with presets():
            lesson.preset("Three atoms", set="triangle", atoms=3)
            lesson.preset("Outside", probe="1.05_0.3")
            setup.offer({"archetypes": atoms})
    mix = mix_of(place_of(lesson, "probe", (0.35, 0.1))[0], atoms)
    rival = rival_of(mix)
    stage.words.markdown(
        "In $d$ dimensions, $d + 1$ atoms fix the weights. With more, a point inside lies in "
        "several triangles, and each rebuilds it exactly; so does any blend of them. The solver "
        "returns one. Compare projections, never weights.  \n"
        + (
            f"Here **{_recipe(mix)}** = **{_recipe(rival)}**."
            if rival
            else f"Here there is only one recipe: **{_recipe(mix)}**."
        )
    )
    mixes = {"The solver's weights": mix}
    if rival:
        mixes |= {"Other weights": rival, "Half of each": mix.blended(rival, 0.5)}
    else:
        mixes |= {"No other weights": mix, "Nothing to blend": mix}
    scenes = [mix_scene(setup.cloud, shown, title) for title, shown in mixes.items()]
    with stage.picture:
        setup.draw(scenes, "many-recipes")


def spares(lesson: Lesson) -> None:
    stage = above("Spare atoms lie on the hull by our choice")
    with stage.controls:
        setup = choose_points(lesson, "gaussian")
        points = setup.cloud.points
        atoms = fit_plane(points, choose_atoms(lesson, 24), setup.seed).atoms
        with presets():
            lesson.preset("None to spare", atoms=5)
            setup.offer({"archetypes": atoms})
    spare = spare_atoms(atoms)
    stage.words.markdown(
        "Once the polytope encloses the points, a further atom gains nothing: the loss is the same "
        "wherever in the polytope it lies. In up to three dimensions our solver pushes every atom "
        "out to the hull, so that it can be read as an extreme. The objective does not ask for "
        f"that. Here the polytope has **{counted(int(spare.sum()), 'atom')}** to spare."
    )
    layouts = {"As fitted": atoms, "Spare atoms moved inside": moved_inside(atoms, spare, 0.6)}
    scenes = [
        spare_scene(setup.cloud, shown, spare, f"{title} · loss {squared_loss(points, shown):.4f}")
        for title, shown in layouts.items()
    ]
    with stage.picture:
        setup.draw(scenes, "spare-atoms")


def _recipe(mix: Mix) -> str:
    return " + ".join(f"{mix.weights[atom]:.2f}\u00a0{atom_name(atom)}" for atom in mix.used)
