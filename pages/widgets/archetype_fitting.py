"""How a fit goes, and how it goes wrong: the middle parts of the Archetypes page."""

import streamlit as st

from archesong.arrays import Floats
from archesong.lessons.archetype_fits import (
    MOST_COUNTED,
    CountChoice,
    capture,
    choose_count,
    fit_plane,
    fits_by_loss,
    fits_by_start,
)
from archesong.plots.archetypes import (
    count_figure,
    outlier_scene,
    stability_scene,
    starts_scene,
    steps_scene,
)
from pages.widgets.lesson import Lesson, show_figure
from pages.widgets.plane_controls import (
    START_TITLES,
    above,
    beside,
    choose_atoms,
    choose_points,
    choose_start,
    presets,
)


def steps(lesson: Lesson) -> None:
    stage = beside("Every step lowers the loss")
    with stage.controls:
        setup = choose_points(lesson, "moons")
        n_atoms = choose_atoms(lesson, 4)
        with setup.more:
            start = choose_start(lesson, "random")
        fit = fit_plane(setup.cloud.points, n_atoms, setup.seed, init=start)
        with presets():
            lesson.preset("A head start", start="furthest-sum")
            setup.offer({f"step {step}": atoms for step, atoms in enumerate(fit.history)})
    stage.words.markdown(
        "Press **Play**. The atoms start on a few of the points, and two moves alternate:\n"
        "1. Hold the atoms, and find each point's best weights.\n"
        "2. Hold the weights, and let the residuals pull each atom outwards, as far as the hull.\n"
        "\nThe loss is the sum of the squared residuals. A step that would raise it is not taken. "
        f"Here it falls from **{fit.losses[0]:.3g}** to **{fit.loss:.3g}**."
    )
    with stage.picture:
        scenes = [steps_scene(setup.cloud, fit)]
        setup.draw(scenes, "steps", height=325, losses=fit.losses.tolist())


def starts(lesson: Lesson) -> None:
    stage = above("Where a fit ends depends on where it starts")
    with stage.controls:
        setup = choose_points(lesson, "gaussian")
        fits = fits_by_start(setup.cloud.points, choose_atoms(lesson, 3), setup.seed)
        with presets():
            lesson.preset("Real corners", set="triangle")
            lesson.preset("A ring", set="ring")
            setup.offer(
                {
                    f"{start}, seed {seed}": fit.atoms
                    for start in fits
                    for seed, fit in enumerate(fits[start], setup.seed)
                }
            )
    stage.words.markdown(
        "The loss has many local minima. Each panel has three fits, from one way to choose the "
        "first atoms: spread over the points (k-means++), as far apart as can be (furthest sum), "
        "or at random. Where the data have real corners, all agree. Where they do not, fit "
        "several times and keep the lowest loss."
    )
    scenes = []
    for start, own in fits.items():
        low, high = min(fit.loss for fit in own), max(fit.loss for fit in own)
        span = " to ".join(dict.fromkeys((f"{low:.2f}", f"{high:.2f}")))
        title = f"{START_TITLES[start]} · loss {span}"
        scenes.append(starts_scene(setup.cloud, own, title))
    with stage.picture:
        setup.draw(scenes, "starts")


def outliers(lesson: Lesson) -> None:
    stage = above("One outlier can capture an atom")
    with stage.controls:
        setup = choose_points(lesson, "outliers", 200)
        points, n_atoms = setup.cloud.points, choose_atoms(lesson, 3)
        fits = fits_by_loss(points, n_atoms, setup.seed)
        with presets():
            lesson.preset("A fourth atom", atoms=4)
            lesson.preset("Fewer points", points=30)
            setup.offer({loss: fit.atoms for loss, fit in fits.items()})
    stage.words.markdown(
        "Drag the lone point. Under the squared loss $r^2$ its pull grows with its distance. The "
        r"robust Huber loss grows only as $2\delta r$ beyond a small $\delta$, so the many points "
        "outvote it. But the pull is capped, not gone: with an atom to spare, or few points "
        "against it, the outlier still wins."
    )
    scenes = [
        outlier_scene(
            setup.cloud,
            fit.atoms,
            f"{loss.title()} loss · {capture(points, fit.atoms):.0%} of the way to the outlier",
        )
        for loss, fit in fits.items()
    ]
    with stage.picture:
        setup.draw(scenes, "outliers")


def how_many(lesson: Lesson) -> None:
    stage = above("Stop at the elbow, while the atoms hold still")
    with stage.controls:
        setup = choose_points(lesson, "triangle")
        n_atoms = choose_atoms(lesson, 3, MOST_COUNTED)
        row = presets()
        with row:
            lesson.preset("One too many", atoms=4)
            lesson.preset("A ring", set="ring")
    with stage.picture:
        choice = count_choice(setup.cloud.points, setup.seed)
        stability = choice.stabilities[n_atoms - 1]
        left, right = st.columns(2, gap="medium")
    stage.words.markdown(
        "More atoms can always fit better, so look for the **elbow** after which they gain "
        "little. Then refit on ten resamples of the points: real corners come back, and "
        "arbitrary ones wander. Stability is one minus the atoms' mean move over the points' "
        f"spread. Here **{choice.explained[n_atoms - 1]:.2%}** is explained, with a stability of "
        f"**{stability.score:.0%}**."
    )
    with row:
        setup.offer({"archetypes": stability.archetypes})
    with left:
        show_figure(count_figure(choice, n_atoms, 340), "scree")
    with right:
        setup.draw([stability_scene(setup.cloud.points, stability)], "resamples")


@st.cache_data(max_entries=64, show_spinner="Refitting each number of atoms on ten resamples")
def count_choice(samples: Floats, seed: int) -> CountChoice:
    return choose_count(samples, seed=seed)
