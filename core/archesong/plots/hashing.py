"""One frame on its way to a vote, and what the size of the code costs."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from archesong.arrays import Floats
from archesong.classifiers import ConvCodeClassifier, MinHashClassifier
from archesong.classifiers.conv_codes import HashingClassifier
from archesong.classifiers.dictionaries import class_slices
from archesong.lessons.hash_trace import BloomTrace, CodedFrame, MinHashTrace, Sweep, winners
from archesong.lessons.sound_sample import SoundSample
from archesong.plots.patches import band_of, moment_figure
from archesong.plots.spectrogram import SHADES
from archesong.plots.theme import NEUTRAL, ORDERED, faded, ink_on, new_figure, plot_text, shortened

# Heights in the figure that leads from weights, which rise from 0 to 1, down to the hash.
_UPPER, _LOWER, _STRIP = -1.05, -1.7, 0.28
_MOST_NUMBERED = 8


def votes_figure(
    sample: SoundSample, frame: int, votes: Floats, colours: Sequence[str], height: int = 135
) -> go.Figure:
    """The recording of `frame`, with each frame's vote as a dot of its class's colour."""
    number, names = sample.frames.owners[frame], sample.frames.classes
    clip = sample.recording(number)
    band = band_of([clip], sample.front_end.band_)
    figure = moment_figure(clip, *sample.interval(frame), band, height)
    low, high = figure.layout.yaxis.range
    chosen = [winners(vote) for vote in votes]
    return figure.add_scatter(
        x=sample.times[sample.frames.rows(number)],
        y=np.full(len(votes), high - 0.07 * (high - low)),
        mode="markers",
        marker={
            "symbol": "line-ns",
            "size": 15,
            "line": {
                "width": 4,
                "color": [colours[c[0]] if len(c) == 1 else NEUTRAL for c in chosen],
            },
        },
        text=[plot_text(", ".join(names[c] for c in each) or "no vote") for each in chosen],
        hoverinfo="text",
        unselected_marker_opacity=1,
    )


def super_frame_figure(
    spectra: Floats, vector: Floats, sample: SoundSample, height: int = 135
) -> go.Figure:
    """A super-frame's spectra (bins, spectra), and the vector that they are projected to."""
    titles = (f"{spectra.shape[1]} × {len(spectra)} values", f"projected to {len(vector)}")
    figure = make_subplots(
        cols=2,
        column_widths=(0.35, 0.65),
        horizontal_spacing=0.06,
        subplot_titles=titles,
        figure=new_figure(height, margin={"t": 20, "b": 0, "pad": 0}, showlegend=False),
    ).update_annotations(font_size=13)
    figure.add_heatmap(
        y=np.linspace(0, sample.front_end.rate_ / 2000, len(spectra)),
        z=np.log(spectra + 1e-3 * spectra.max() + 1e-12),
        colorscale=[f"rgb({red},{green},{blue})" for red, green, blue in SHADES],
        showscale=False,
        hoverinfo="skip",
        xgap=1,
        row=1,
        col=1,
    )
    figure.add_scatter(
        y=vector, line={"color": NEUTRAL, "width": 1}, hoverinfo="skip", row=1, col=2
    )
    band = [frequency / 1000 for frequency in sample.front_end.band_]
    return figure.update_layout(
        xaxis_visible=False,
        yaxis={"range": band, "title": "kHz"},
        xaxis2_visible=False,
        yaxis2_visible=False,
    )


def bloom_figure(
    coded: CodedFrame, trace: BloomTrace, classifier: ConvCodeClassifier, colours: Sequence[str]
) -> go.Figure:
    """Weights, the bits that the effective set turns on, and those of the closest medoid."""
    n_bits, atom_classes = len(trace.bits), classifier.atom_classes_
    closest = classifier.medoid_classes_[trace.similarities.argmax()]
    best = colours[closest] if len(trace.winners) else NEUTRAL
    rows = {_UPPER: f"Conv-code<br>{n_bits:,} bits", _LOWER: "Closest<br>medoid"}
    figure = _weights_figure(coded, classifier, colours, rows)
    for level in rows:
        _strip(figure, level, [0, 1], [faded(NEUTRAL, 0.2)])
    width = max(1 / n_bits, 0.005)
    for atom, bits in zip(coded.members, (trace.positions + 0.5) / n_bits, strict=True):
        colour = colours[atom_classes[atom]]
        for bit, dash in zip(bits, ("solid", "dot"), strict=True):
            _link(figure, ((atom + 0.5) / len(atom_classes), -_STRIP), (bit, _UPPER), colour, dash)
        _marks(figure, bits, width, _UPPER, colour)
    _marks(figure, (np.flatnonzero(trace.medoid_bits) + 0.5) / n_bits, width, _LOWER, best)
    shared = (np.flatnonzero(trace.bits & trace.medoid_bits) + 0.5) / n_bits
    return figure.add_scatter(
        x=shared,
        y=np.full(len(shared), _UPPER - _STRIP - 0.18),
        mode="text",
        text="=",
        textfont_size=18,
    )


def min_hash_figure(
    coded: CodedFrame, trace: MinHashTrace, classifier: MinHashClassifier, colours: Sequence[str]
) -> go.Figure:
    """Weights, the effective set in the shuffled order, and the slot that its first addresses."""
    atom_classes, table, n_atoms = (
        classifier.atom_classes_,
        classifier.table_,
        len(classifier.atoms_),
    )
    rows = {_UPPER: "Atoms,<br>shuffled", _LOWER: "Table: a<br>class a slot"}
    figure = _weights_figure(coded, classifier, colours, rows)
    _strip(figure, _UPPER, [0, 1], [faded(NEUTRAL, 0.2)])
    _strip(figure, _LOWER, np.linspace(0, 1, n_atoms + 1), [colours[target] for target in table])
    for atom, rank in zip(coded.members, (trace.ranks + 0.5) / n_atoms, strict=True):
        colour, place = colours[atom_classes[atom]], (atom + 0.5) / n_atoms
        first = atom == trace.first
        _link(figure, (place, -_STRIP), (rank, _UPPER), colour, "solid" if first else "dot")
        _marks(figure, [rank], max(1 / n_atoms, 0.005), _UPPER, colour)
        if first:
            _link(figure, (rank, _UPPER - _STRIP), (place, _LOWER), colour, "solid")
            marker = {"symbol": "triangle-up", "size": 13, "color": colours[trace.winner]}
            figure.add_scatter(x=[place], y=[_LOWER - _STRIP - 0.1], mode="markers", marker=marker)
    return figure


def similarities_figure(
    trace: BloomTrace, classifier: ConvCodeClassifier, colours: Sequence[str], height: int = 200
) -> go.Figure:
    """A bar for the Jaccard similarity to each medoid, class after class."""
    medoid_classes, names = classifier.medoid_classes_, classifier.classes_.tolist()
    blocks = class_slices(medoid_classes)
    figure = new_figure(
        height + 40 * (len(names) > 8),
        bargap=0.1,
        xaxis={
            "tickvals": [(block.start + block.stop - 1) / 2 for block in blocks],
            "ticktext": [_label(name, len(names)) for name in names],
            "tickangle": 0 if len(names) <= 8 else -40,
            "range": [-0.5, len(medoid_classes) - 0.5],
        },
        yaxis={"title": "Jaccard", "range": [0, 1.03], "dtick": 0.5},
        shapes=[
            {"type": "rect", "x0": block.start - 0.5, "x1": block.stop - 0.5, "y0": 0, "y1": 1}
            | {"fillcolor": colour, "opacity": 0.1, "line_width": 0, "layer": "below"}
            for block, colour in zip(blocks, colours, strict=True)
        ],
    )
    return figure.add_bar(
        y=trace.similarities,
        marker_color=[colours[target] for target in medoid_classes.tolist()],
        hovertext=[plot_text(names[target]) for target in medoid_classes.tolist()],
        hoverinfo="y+text",
        yhoverformat=".2f",
    )


def sweep_figure(sweep: Sweep, measure: str, set_size: int, n_bits: int) -> go.Figure:
    """One field of the outcomes against the bits, a line a set size; min-hash on the right."""
    lengths = list(sweep.conv_codes[set_size])
    with_min_hash = measure != "collisions"
    figure = new_figure(
        290,
        xaxis={
            "title": {"text": "Bits in a code", "standoff": 4},
            "tickvals": list(range(len(lengths) + with_min_hash)),
            "ticktext": [*map(str, lengths), "min-<br>hash"],
            "tickangle": 0,
            "tickfont_size": 11,
        },
        yaxis={"rangemode": "tozero", "tickformat": ".0%", "hoverformat": ".1%"},
        legend_title={"text": "Set size", "side": "left"},
    )
    for (size, outcomes), colour in zip(sweep.conv_codes.items(), ORDERED, strict=False):
        values = [getattr(outcome, measure) for outcome in outcomes.values()]
        places = list(range(len(values)))
        sizes = [13 if (size, length) == (set_size, n_bits) else 5 for length in lengths]
        if with_min_hash:
            values += [None, getattr(sweep.min_hash[size], measure)]
            places, sizes = [*places, len(lengths), len(lengths)], [*sizes, 0, 8]
        figure.add_scatter(
            x=places,
            y=values,
            name=str(size),
            line={"color": colour, "width": 4 if size == set_size else 1.5},
            marker={"size": sizes, "opacity": 1, "line_width": 0},
            hoverinfo="y+name",
        )
    return figure


def _label(name: str, n_names: int) -> str:
    text = plot_text(shortened(name, 18))
    return text.replace(" ", "<br>", 1) if n_names <= 8 else text


def _weights_figure(
    coded: CodedFrame, classifier: HashingClassifier, colours: Sequence[str], rows: dict[float, str]
) -> go.Figure:
    """Weights as stems over a strip of the atoms. The x axis runs from 0 to 1 for every row."""
    atom_classes, names = classifier.atom_classes_, classifier.classes_.tolist()
    labels = {0.55: "Convex<br>weights", -_STRIP / 2: f"{len(atom_classes)} atoms"}
    labels |= {level - _STRIP / 2: text for level, text in rows.items()}
    figure = new_figure(
        225,
        margin={"t": 0, "b": 0},
        showlegend=False,
        barmode="overlay",
        hovermode=False,
        xaxis={"range": [-0.015, 1.015], "visible": False},
        yaxis={
            "range": [_LOWER - _STRIP - 0.22, 1.2],
            "tickvals": list(labels),
            "ticktext": list(labels.values()),
            "showgrid": False,
        },
    )
    n_atoms = len(atom_classes)
    edges = np.array([0, *(block.stop for block in class_slices(atom_classes))]) / n_atoms
    _strip(figure, 0, edges, colours)
    figure.add_scatter(
        x=(edges[:-1] + edges[1:]) / 2,
        y=np.full(len(names), -_STRIP / 2),
        mode="text",
        text=[plot_text(shortened(name, 130 // len(names))) for name in names],
        textfont={"color": [ink_on(colour) for colour in colours], "size": 11},
    )
    used = np.flatnonzero(coded.weights)
    heights, kept = coded.weights / coded.weights.max(), np.isin(used, coded.members)
    figure.add_bar(
        x=(used + 0.5) / n_atoms,
        y=heights[used],
        width=0.004,
        marker={"color": [colours[atom_classes[atom]] for atom in used], "line_width": 0},
        marker_opacity=np.where(kept, 1, 0.45),
    )
    own = [colours[atom_classes[atom]] for atom in coded.members]
    numbered = len(own) <= _MOST_NUMBERED
    return figure.add_scatter(
        x=(coded.members + 0.5) / n_atoms,
        y=heights[coded.members],
        mode="markers+text" if numbered else "markers",
        marker={"size": 17 if numbered else 10, "color": own},
        text=np.arange(1, len(own) + 1),
        textfont={"color": [ink_on(colour) for colour in own], "size": 11},
    )


def _strip(
    figure: go.Figure,
    top: float,
    edges: Sequence[float] | Floats,
    colours: Sequence[str],
) -> None:
    widths = np.diff(edges)
    marker = {"color": colours, "line_width": 0}
    centres, heights = edges[:-1] + widths / 2, np.full(len(widths), -_STRIP)
    figure.add_bar(x=centres, y=heights, base=top, width=widths, marker=marker)


def _marks(
    figure: go.Figure, places: Sequence[float] | Floats, width: float, top: float, colour: str
) -> None:
    marker = {"color": colour, "line_width": 0}
    figure.add_bar(x=places, y=np.full(len(places), -_STRIP), base=top, width=width, marker=marker)


def _link(
    figure: go.Figure, start: tuple[float, float], end: tuple[float, float], colour: str, dash: str
) -> None:
    """A curve that leaves and arrives vertically, so that its two ends can be told."""
    along = np.linspace(0, 1, 24)
    x = start[0] + (end[0] - start[0]) * along**2 * (3 - 2 * along)
    y = start[1] + (end[1] - start[1]) * along * (1.5 - 1.5 * along + along**2)
    figure.add_scatter(x=x, y=y, mode="lines", line={"color": colour, "width": 1.5, "dash": dash})
