"""The pairs that virtual vectors choose, their base kernels, and the Gram matrix."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from archesong.arrays import Floats, Integers
from archesong.classifiers.dictionaries import class_slices
from archesong.lessons.labelled_sets import LabelledSets
from archesong.lessons.pairs import Contrast, Matching, Pairs
from archesong.lessons.sound_map import SoundMap
from archesong.lessons.sound_sample import SoundSample
from archesong.plots.patches import band_of, moment_figure
from archesong.plots.scene import INK, Dots, Mark, Scene, Segments, view_of
from archesong.plots.sound_map import class_diamonds, diamond_key, ring
from archesong.plots.theme import (
    NEUTRAL,
    PALETTE,
    equal_axes,
    faded,
    new_figure,
    plot_text,
    shortened,
)

# Night blue through teal to pale yellow: it rises evenly in lightness, on any page.
_KERNEL_SHADES = ["#101C33", "#1D5273", "#2C9394", "#9CCB9A", "#FBF5C8"]


def plane_scene(
    matching: Matching,
    compared: tuple[int, int],
    width: float,
    chosen: int,
    ids: tuple[Sequence[int], Sequence[int]] = ((), ()),
) -> Scene:
    """Two sets of points in front of their classes, with every pair joined.

    `chosen` is the virtual vector to bring out. `ids` let the app's reader edit the two sets.
    """
    sets, colours = matching.sets, PALETTE
    pairs = matching.pairs(*compared, width)
    ends = np.stack([sets.vectors[pairs.first], sets.vectors[pairs.second]], axis=1)
    # The two sets can be edited, and the view should not move while they are.
    background = sets.vectors[~np.isin(sets.owners, compared)]
    members = [
        Dots(sets.sets[n], f"Set {name}", colour=colours[sets.targets[n]], size=10, **look)
        for n, name, look in (
            (compared[0], "A", {"ids": ids[0]}),
            (compared[1], "B", {"ids": ids[1], "symbol": "square"}),
        )
    ]
    marks = _pair_marks(matching, matching.virtual, ends, pairs, chosen, colours, members)
    return Scene(
        [*_clouds(sets), *marks], view=view_of(np.vstack([background, matching.virtual]), 0.03)
    )


def mapped_scene(
    matching: Matching,
    sound_map: SoundMap,
    compared: tuple[int, int],
    width: float,
    chosen: int,
    colours: Sequence[str],
    zoomed: bool = False,
) -> Scene:
    """The same for two recordings, on the map of their dataset's frames."""
    sets, pairs = matching.sets, matching.pairs(*compared, width)
    ends = np.stack([sound_map.locate(pairs.first), sound_map.locate(pairs.second)], axis=1)
    members = [
        Dots(sound_map.locate(sets.rows(n)), name, colour=colours[sets.targets[n]], **look)
        for n, name, look in (
            (compared[0], "Frames of A", {"size": 7}),
            (compared[1], "Frames of B", {"size": 7, "symbol": "square"}),
        )
    ]
    virtual = sound_map.place(matching.virtual)
    marks = _pair_marks(matching, virtual, ends, pairs, chosen, colours, members)
    others = Dots(sound_map.positions, colour=NEUTRAL, size=3, opacity=0.25)
    own = np.vstack([virtual[chosen], *(member.points for member in members)])
    return Scene([others, *marks], view=view_of(own if zoomed else sound_map.positions, 0.06))


def choices_scene(matching: Matching, title: str) -> Scene:
    """Every vector that a class's virtual vectors chose from any of that class's sets."""
    sets, marks = matching.sets, _clouds(matching.sets)
    for target, own in enumerate(class_slices(matching.virtual_classes)):
        rows = np.unique(matching.selected[sets.targets == target, own])
        name = f"Chosen from {sets.classes[target]}"
        marks.append(Dots(sets.vectors[rows], name, colour=PALETTE[target], size=7))
    marks += class_diamonds(matching.virtual, matching.virtual_classes, PALETTE, (), 11)
    return Scene([*marks, diamond_key("Virtual vectors")], title, view_of(sets.vectors, 0.04))


def marked_spectrogram(
    sample: SoundSample, frames: Sequence[int], colours: Sequence[str], chosen: int
) -> go.Figure:
    """One recording, with a tick at each of `frames` and a box around the `chosen` one of them."""
    clip = sample.recording(sample.frames.owners[frames[0]])
    interval, band = sample.interval(frames[chosen]), band_of([clip], sample.front_end.band_)
    figure = moment_figure(clip, *interval, band, 125, f"Pair {chosen + 1}")
    low, high = figure.layout.yaxis.range
    return figure.add_scatter(
        x=sample.times[frames],
        y=np.full(len(frames), high - 0.07 * (high - low)),
        mode="markers",
        marker={"symbol": "triangle-down", "size": 10, "color": colours},
        marker_line={"color": "white", "width": 0.7},
        text=[f"Pair {number}" for number in range(1, len(frames) + 1)],
        hoverinfo="text",
    )


def kernels_figure(
    pairs: Pairs, classes: Integers, colours: Sequence[str], chosen: int, height: int = 125
) -> go.Figure:
    """A bar for each pair's base kernel, and a line at their mean."""
    numbers = np.arange(1, len(classes) + 1)
    figure = new_figure(
        height,
        bargap=0.2,
        margin={"b": 0, "pad": 0},
        xaxis={"fixedrange": True},
        yaxis={"title": "Base kernel", "range": [0, 1.04], "dtick": 0.5, "fixedrange": True},
    )
    figure.add_bar(
        x=numbers,
        y=pairs.kernels,
        marker_color=[colours[target] for target in classes],
        hovertemplate="Pair %{x}: %{y:.3f}<extra></extra>",
        unselected_marker_opacity=1,
    )
    figure.update_xaxes(dtick=1 if len(numbers) <= 12 else None)
    figure.add_vrect(chosen + 0.5, chosen + 1.5, fillcolor=NEUTRAL, opacity=0.3, line_width=0)
    return figure.add_hline(float(pairs.kernels.mean()), line={"color": NEUTRAL, "dash": "dash"})


def gram_figure(
    gram: Floats, sets: LabelledSets, colours: Sequence[str], stretched: bool = False
) -> go.Figure:
    """The kernel between every two sets. The sets must be in the order of their classes.

    The shades run from 0 to 1 or, if `stretched`, over most of the values off the diagonal.
    """
    between = gram[~np.eye(len(gram), dtype=bool)]
    low, high = np.percentile(between, (2, 98)) if stretched else (0, 1)
    blocks, size = class_slices(sets.targets), len(sets)
    stripe = 0.025 * size
    axis = {"showgrid": False, "constrain": "domain", "ticks": "", "tickfont_size": 12}
    figure = new_figure(
        470,
        xaxis=axis | {"showticklabels": False, "range": [-1.4 * stripe, size]},
        yaxis=axis
        | {
            "range": [size, -1.4 * stripe],
            "tickvals": [(block.start + block.stop) / 2 for block in blocks],
            "ticktext": [plot_text(shortened(name, 20)) for name in sets.classes],
        },
    )
    edges = np.arange(size + 1)
    figure.add_heatmap(
        x=edges,
        y=edges,
        z=gram.astype(np.float32),
        zmin=low,
        zmax=high,
        colorscale=_KERNEL_SHADES,
        colorbar={"thickness": 12, "len": 0.9, "title": "K", "outlinewidth": 0},
        hovertemplate="K = %{z:.3f}<extra></extra>",
    )
    stripes = [
        {"type": "rect", "fillcolor": colour, "line_width": 0}
        | {f"{along}0": block.start, f"{along}1": block.stop}
        | {f"{across}0": -1.4 * stripe, f"{across}1": -0.4 * stripe}
        for block, colour in zip(blocks, colours, strict=False)
        for along, across in ("xy", "yx")
    ]
    return equal_axes(figure.update_layout(shapes=stripes))


def contrast_figure(
    widths: Sequence[float], contrasts: Sequence[Contrast], width: float, height: int = 190
) -> go.Figure:
    """The mean kernel within and between classes at each width, with a line at `width`."""
    figure = new_figure(
        height,
        xaxis={
            "title": {"text": "δ: from wide to narrow", "standoff": 4},
            "type": "log",
            "dtick": 1,
        },
        yaxis={"title": "Mean K", "range": [0, 1.02], "dtick": 0.5},
    )
    same, other = np.transpose(contrasts)
    for values, name, dash in (other, "Different classes", "dot"), (same, "Same class", "solid"):
        figure.add_scatter(
            x=widths,
            y=values,
            name=name,
            mode="lines",
            line={"color": _KERNEL_SHADES[2], "dash": dash, "width": 2.5},
            fill="tonexty" if dash == "solid" else None,
            fillcolor=faded(_KERNEL_SHADES[2], 0.2),
        )
    return figure.add_vline(width, line={"color": NEUTRAL, "width": 2})


def _clouds(sets: LabelledSets) -> list[Mark]:
    return [
        Dots(sets.vectors[sets.vector_targets == target], colour=colour, size=4, opacity=0.3)
        for target, colour in enumerate(PALETTE[: len(sets.classes)])
    ]


def _pair_marks(
    matching: Matching,
    virtual: Floats,
    ends: Floats,
    pairs: Pairs,
    chosen: int,
    colours: Sequence[str],
    members: Sequence[Mark],
) -> list[Mark]:
    """`ends` has shape (pairs, 2, 2). A click on a virtual vector picks its number, from 1."""
    few, widths = len(virtual) <= 16, np.round(1 + 3 * pairs.kernels, 1)
    picks = [str(number) for number in range(1, len(virtual) + 1)]
    reaches = np.stack([virtual[[chosen, chosen]], ends[chosen]], axis=1)
    return [
        Segments(ends, "Pairs", width=widths, colour=INK, opacity=0.4 if few else 0.2),
        *members,
        *class_diamonds(virtual, matching.virtual_classes, colours, picks, 11 if few else 7),
        diamond_key("Virtual vectors"),
        Segments(reaches, colour=INK, dashed=True, width=2),
        Segments(ends[[chosen]], colour=INK, width=4),
        Dots(ends[chosen], colour=INK, size=17, symbol="circle-open", labels=["A", "B"]),
        ring(virtual[chosen], 27),
    ]
