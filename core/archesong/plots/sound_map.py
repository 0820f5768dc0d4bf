"""The map of frames, with atoms on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from archesong.arrays import Floats, Integers
from archesong.lessons.plane import outline
from archesong.lessons.sound_map import MappedAtoms, SoundMap
from archesong.plots.scene import INK, Dots, Mark, Outline, Scene, view_of
from archesong.plots.theme import NEUTRAL, class_colours, shortened

# For classes that share a colour. The diamond is taken by the atoms.
_SYMBOLS = ("circle", "x", "square", "circle-open")


def colours_of(classes: Sequence[str], all_classes: Sequence[str]) -> list[str]:
    """The colour of each of `classes`, which is the one that it has among `all_classes`."""
    colours = class_colours(all_classes)
    return [colours[name] for name in classes]


def diamonds(
    points: Floats, colour: str, size: float = 11, picks: Sequence[str] = ()
) -> list[Mark]:
    """Atoms, with a rim that lifts them off the dots of their own colour."""
    return [
        Dots(points, colour=INK, size=size + 4, symbol="diamond"),
        Dots(points, colour=colour, size=size, symbol="diamond", picks=picks),
    ]


def class_diamonds(
    points: Floats, classes: Integers, colours: Sequence[str], picks: Sequence[str], size: float
) -> list[Mark]:
    """`diamonds` for the atoms of several classes."""
    return [
        mark
        for target in np.unique(classes).tolist()
        for own in [np.flatnonzero(classes == target).tolist()]
        for mark in diamonds(points[own], colours[target], size, [picks[i] for i in own if picks])
    ]


def diamond_key(name: str) -> Dots:
    """One entry in the legend for diamonds of all colours."""
    return Dots(np.zeros((0, 2)), name, colour=INK, size=11, symbol="diamond")


def ring(points: Floats, size: float = 24) -> Dots:
    """What the reader has selected."""
    return Dots(points.reshape(-1, 2), colour=INK, size=size, symbol="circle-open")


def map_scene(
    sound_map: SoundMap,
    all_classes: Sequence[str],
    atoms: MappedAtoms | None = None,
    *,
    focus: int | None = None,
    selected: Floats | None = None,
) -> Scene:
    """Frames by class, and their atoms. With a `focus`, the other classes are grey.

    A click on a frame picks "f" and its number; on an atom, "a" and its number.
    """
    names, targets = sound_map.frames.classes, sound_map.targets
    colours = colours_of(names, all_classes)

    def frames(own: Integers, name: str = "", **look: Any) -> Dots:
        picks = [f"f{row}" for row in sound_map.rows[own]]
        return Dots(sound_map.positions[own], shortened(name, 24), picks=picks, **look)

    marks: list[Mark] = []
    if focus is not None:
        marks.append(frames(targets != focus, "Other classes", size=4, opacity=0.35))
    for target in range(len(names)) if focus is None else [focus]:
        symbol = _SYMBOLS[colours[:target].count(colours[target]) % len(_SYMBOLS)]
        size = 4.5 if focus is None else 6
        look: dict[str, Any] = {
            "colour": colours[target],
            "symbol": symbol,
            "size": size,
            "opacity": 0.8,
        }
        marks.append(frames(targets == target, names[target], **look))
    if atoms:
        classes = atoms.mixes.classes
        shown = np.arange(len(classes)) if focus is None else np.flatnonzero(classes == focus)
        picks, size = [f"a{atom}" for atom in shown], 9 if len(shown) > 20 else 12
        marks += class_diamonds(atoms.positions[shown], classes[shown], colours, picks, size)
        marks.append(diamond_key("Atoms"))
    if selected is not None:
        marks.append(ring(selected))
    return Scene(marks, view=view_of(sound_map.positions, 0.03))


def class_scene(
    sound_map: SoundMap, all_classes: Sequence[str], atoms: MappedAtoms, target: int, title: str
) -> Scene:
    """One class on the map, with its outline and its atoms."""
    name = sound_map.frames.classes[target]
    colour, own = class_colours(all_classes)[name], sound_map.targets == target
    points = sound_map.positions[own]
    marks = [
        Dots(sound_map.positions[~own], "Other classes", colour=NEUTRAL, size=3.5, opacity=0.25),
        Outline(outline(points), "Its hull on the map", colour=colour, dashed=True, fill=0.07),
        Dots(points, shortened(name, 24), colour=colour, size=5.5, opacity=0.8),
        *diamonds(atoms.positions[atoms.mixes.classes == target], colour, 12),
        diamond_key("Atoms"),
    ]
    return Scene(marks, title, view_of(points))
