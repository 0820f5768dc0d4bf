"""The parts of the page Nearest or simplex."""

from functools import partial

import numpy as np
import streamlit as st

from archesong.archetypes import ArchetypalAnalysis
from archesong.arrays import Floats
from archesong.lessons.pairs import SHAPES, plane_sets
from archesong.lessons.point_sets import SET_TITLES, PointSet, point_set
from archesong.lessons.selection_rules import Agreement, agreement, choices, race
from archesong.lessons.sound_sample import MOST_FRAMES_AN_EXAMPLE
from archesong.plots.scene import INK, Dots, view_of
from archesong.plots.selection_rules import agreement_figure, folds_figure, rule_scenes
from archesong.plots.theme import PALETTE
from pages.widgets.lesson import Lesson, download_atoms, show_figure
from pages.widgets.lesson_sounds import Sounds, remembered
from pages.widgets.plane_controls import above, beside, presets
from pages.widgets.point_editor import edited, place_of, point_editor

_CLASS_POINTS, _SET_POINTS = 300, 20
_CORNERS = {"top": (0.0, 0.4), "left": (-1.1, -0.4), "right": (1.1, -0.4)}
_PROBES = {"p": (0.0, -0.02), "q": (0.42, 0.08)}
_RECORDINGS = "recordings"


@remembered
def _class_atoms(shape: str, n_atoms: int, seed: int) -> Floats:
    points = point_set(shape, _CLASS_POINTS, seed).points
    return ArchetypalAnalysis(n_atoms, random_state=seed).fit(points).archetypes_


def _rules(lesson: Lesson) -> None:
    stage = above("The two rules can choose different points")
    with stage.controls:
        with st.container(horizontal=True):
            fresh = ("edits", "pick")
            shape = lesson.select(
                "Class", "set", SET_TITLES, "gaussian", clears=fresh, label_visibility="collapsed"
            )
            with st.popover("More", icon=":material/tune:"):
                seed = lesson.seed(3, clears=fresh)
        n_atoms = lesson.slider("Atoms", "atoms", 1, 12, 3, clears=("pick",))
    atoms = _class_atoms(shape, n_atoms, seed)
    drawn = PointSet.of(point_set(shape, _SET_POINTS, seed + 1).points)
    one_set, view = edited(lesson, drawn), view_of(np.vstack([atoms, drawn.points]))
    chosen = choices(atoms, one_set.points)
    numbers = [str(number) for number in range(1, n_atoms + 1)]
    atom = lesson.number("pick", 1, n_atoms, int(chosen.differ.argmax()) + 1) - 1
    marks = [
        Dots(one_set.points, "One set", colour=INK, size=8, ids=one_set.ids.tolist()),
        Dots(atoms, "Atoms", colour=PALETTE[3], size=14, symbol="diamond", picks=numbers),
    ]
    stage.words.markdown(
        r"An atom $z$ selects the point with the least distance $\lVert x - z\rVert$, or the point "
        "that gives it most convex weight. The shading is the ringed atom's score: circles for "
        "distance, and for weight straight lines that the other atoms set. Here the rules differ "
        f"for **{chosen.differ.sum()} of {n_atoms}** atoms. Click another atom."
    )
    with stage.picture:
        scenes = rule_scenes(atoms, one_set.points, chosen, atom, marks, view)
        point_editor(lesson, scenes, "rules", height=290)
    with stage.controls, presets():
        lesson.preset("All agree", seed=0)
        lesson.preset("Five atoms", atoms=5)
        download_atoms({SET_TITLES[shape]: atoms})
    st.caption(
        "Beyond three atoms in the plane, weights are not unique, and their field breaks into the "
        "patches that the solver happens to choose. An atom that gets no weight takes the nearest."
    )


def _differ(lesson: Lesson) -> None:
    atoms, points = (
        np.vstack([place_of(lesson, handle, place) for handle, place in places.items()])
        for places in (_CORNERS, _PROBES)
    )
    chosen = choices(atoms, points)
    marks = [
        *(
            Dots(atom[None], "Atoms", colour=PALETTE[3], size=15, symbol="diamond", handle=handle)
            for handle, atom in zip(_CORNERS, atoms, strict=True)
        ),
        *(
            Dots(point[None], "Points", colour=INK, size=12, labels=[name.upper()], handle=name)
            for name, point in zip(_PROBES, points, strict=True)
        ),
    ]
    view = (-1.25, -0.75, 1.25, 0.75)
    notes = [
        f"P {p:.2f}, Q {q:.2f}: it selects {'PQ'[picks[0]]}"
        for (p, q), picks in (
            (chosen.distances[:, 0], chosen.nearest),
            (chosen.weights[:, 0], chosen.simplex),
        )
    ]
    stage = above("Nearer is not always heavier")
    stage.words.markdown(
        "Drag the points or the atoms. Inside a triangle the weights are unique: the ringed "
        "atom's weight is a point's height above the opposite side, as a share of its own. So a "
        "point that is *nearer but lower* than another must split the two rules."
    )
    with stage.controls:
        st.latex(r"w(x) = \frac{\text{height of } x}{\text{height of the atom}}")
        with presets():
            lesson.preset(
                "An even triangle",
                top="0_0.6",
                left="-0.7_-0.6",
                right="0.7_-0.6",
                p="0_0.1",
                q="0.3_0",
            )
            download_atoms({"Triangle": atoms})
    with stage.picture:
        scenes = rule_scenes(atoms, points, chosen, 0, marks, view, every_atom=False, notes=notes)
        point_editor(lesson, scenes, "nearer-or-heavier", height=320)


@remembered
def _plane_agreement(shape: str) -> Agreement:
    return agreement(plane_sets(shape))


def _agreement(lesson: Lesson) -> None:
    picture, words, controls = beside("Do the rules mostly agree?")
    with controls:
        source = lesson.select("Sets", "set", {_RECORDINGS: "The current dataset", **SHAPES})
        with presets():
            lesson.preset("In the plane", set="clouds")
    with picture:
        found: Agreement | None
        if source != _RECORDINGS:
            found, statement = _plane_agreement(source), "Synthetic sets of points in the plane."
        elif sample := (sounds := Sounds(lesson)).frames():
            compare = partial(agreement, sample.frames, places=sample.times / sample.span)
            found = sounds.compute("Selecting", lambda progress: compare(progress=progress))
            statement = sounds.statement(sample)
        else:
            return
        if not found:
            return
        show_figure(agreement_figure(found), "agreement")
    overlaps = ""
    if found.overlapping is not None:
        overlaps = f" In {found.overlapping.mean():.0%} the two frames at least *overlap* in time."
    words.markdown(
        "The DAA-IMK paper infers from similar accuracies that the rules mostly agree. They do "
        "not always. Here they select the very same vector "
        f"in **{found.same.min():.0%} to {found.same.max():.0%}** of the cases; two blind choices "
        f"would in {found.chance:.0%}.{overlaps}\n\n"
        "Some agreement is *by default*: when no vector of a set gives an atom any weight, the "
        "simplex rule falls back on the nearest.\n\n"
        "Where the layers' lines lie on each other, the deep atoms have barely moved from the "
        "first layer's."
    )
    st.caption(f"{statement} The atoms learn from all; they select from {found.n_sets} of them.")


def _accuracy(lesson: Lesson) -> None:
    sounds, stage = Sounds(lesson), above("Does the rule change the accuracy?")
    with stage.controls:
        with st.container(horizontal=True):
            counts = {count: str(count) for count in (4, 8, 16, 32)}
            n_atoms = lesson.buttons("Atoms a class", "atoms", counts, 8)
            depth = lesson.buttons("Layer", "layer", {1: "1", 3: "3"})
        with st.container(horizontal=True):
            splits = {"grouped": "Folds by recording", "by-call": "By call, as in the paper"}
            split = lesson.select("Folds", "split", splits, label_visibility="collapsed")
            with st.popover("More", icon=":material/tune:"):
                seed = lesson.seed()
    found = sounds.compute(
        "Training and testing both rules",
        lambda progress: race(sounds.dataset, n_atoms, depth, split, seed, progress),
        n_atoms,
        depth,
        split,
        seed=seed,
    )
    if not found:
        return
    left, right = st.columns(2, gap="medium")
    nearest, simplex = (np.mean(values) for values in found.accuracy.values())
    with left, st.container(gap=None):
        st.markdown(f"**Accuracy:** nearest {nearest:.0%}, simplex {simplex:.0%}.")
        show_figure(folds_figure(found.accuracy, "Held-out examples right", ".0%"), "accuracy")
    nearest, simplex = (np.mean(values) for values in found.seconds.values())
    with right, st.container(gap=None):
        st.markdown(f"**Time:** nearest {nearest:.2f} s, simplex {simplex:.2f} s.")
        show_figure(folds_figure(found.seconds, "Seconds to train and classify", ".2~f"), "time")
    lead = found.lead
    stage.words.markdown(
        f"Simplex minus nearest is **{100 * lead.value:+.1f} points** (95% interval "
        f"{100 * lead.low:+.1f} to {100 * lead.high:+.1f}), which is "
        f"{'within' if lead.within_noise else 'beyond'} the noise. Each dot is one fold. The "
        "simplex rule solves a small optimisation for every frame and class; the nearest rule "
        "needs one matrix product. Times vary with this computer's load."
    )
    st.caption(
        f"{sounds.name}: {found.n_examples:,} of {len(sounds.dataset.labelled.examples):,} "
        f"examples, at most {MOST_FRAMES_AN_EXAMPLE} frames of each. Times include the MFCCs. "
        "Compare methods tests on everything."
    )


PARTS = {
    "rules": ("Two rules", _rules),
    "differ": ("Where they must differ", _differ),
    "agreement": ("Agreement", _agreement),
    "accuracy": ("Accuracy and time", _accuracy),
}
