"""Small spectrograms: a moment in its recording, and the patches that make an atom."""

import io
from collections.abc import Iterable, Sequence

import numpy as np
import plotly.graph_objects as go
from PIL import Image

from archesong.lessons.listening import Blend
from archesong.plots.spectrogram import Box, shown_band, spectrogram, spectrogram_figure
from archesong.sound.clip import Band, Clip

SHOWN_PATCHES = 3

_WIDTH, _HEIGHT, _GAP, _BAR = 96, 190, 6, 12


def band_of(clips: Iterable[Clip], analysed: Band) -> Band:
    """The part of the `analysed` band that these sounds need: less for a pigeon than a wren."""
    low, high = analysed
    top = min(max((shown_band(clip)[1] for clip in clips), default=high), high)
    return low, top if top > 2 * low else high


def moment_figure(
    clip: Clip, start: float, end: float, band: Band, height: int, label: str = ""
) -> go.Figure:
    """A spectrogram with spare axes, and a box around the seconds from `start` to `end`."""
    figure = spectrogram_figure(
        clip, [Box(start, end, label=label, colour="#FFFFFF")], band=band, height=height
    )
    return figure.update_layout(
        margin={"l": 46, "t": 4, "b": 0, "pad": 0},
        xaxis={"title": None, "ticksuffix": " s"},
        yaxis_title_text="kHz",
    )


def blend_picture(blend: Blend, band: Band, colour: str) -> Image.Image:
    """On the left, framed, all the patches averaged by weight; then the heaviest, one by one.

    The bar under a patch is its weight against that of the heaviest.
    """
    patches = [spectrogram(clip, band, width=_WIDTH, height=_HEIGHT).image for clip in blend.clips]
    mean = np.average([np.asarray(patch) for patch in patches], axis=0, weights=blend.weights)
    pitch, first = _WIDTH + _GAP, _WIDTH + 5 * _GAP
    picture = Image.new("RGBA", (first + SHOWN_PATCHES * pitch - _GAP, _HEIGHT + _GAP + _BAR))
    picture.paste(colour, (0, 0, _WIDTH + 2 * _GAP, picture.height))
    average = Image.fromarray(mean.round().astype(np.uint8))
    picture.paste(average.resize((_WIDTH, picture.height - 2 * _GAP)), (_GAP, _GAP))
    for place, patch in enumerate(patches[:SHOWN_PATCHES]):
        left = first + place * pitch
        length = max(round(_WIDTH * blend.weights[place] / blend.weights[0]), 1)
        picture.paste(patch, (left, 0))
        picture.paste(colour, (left, _HEIGHT + _GAP, left + length, picture.height))
    return picture


def sheet(pictures: Sequence[Image.Image], columns: int = 4) -> bytes:
    """Pictures of one size in rows, as a PNG file."""
    width, height = (side + 5 * _GAP for side in pictures[0].size)
    size = width * min(columns, len(pictures)), height * -(-len(pictures) // columns)
    whole, file = Image.new("RGBA", size), io.BytesIO()
    for number, picture in enumerate(pictures):
        whole.paste(picture, (number % columns * width, number // columns * height))
    whole.save(file, "PNG")
    return file.getvalue()
