"""A picture of a sound, with its calls marked. It travels as one small image."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from archesong.arrays import Floats
from archesong.plots.theme import NEUTRAL, ink_on, new_figure, plot_text, shortened
from archesong.sound.band import occupied_band
from archesong.sound.clip import Band, Clip

_LOWEST_TOP_HZ = 4000
_MAX_RANGE_DB = 60
_VALUES_AT_ONCE = 1 << 21
# Night blue to white: with no hue of its own, it leaves colour to the classes.
SHADES = np.array([(13, 20, 33), (44, 66, 94), (126, 156, 182), (222, 233, 240), (255, 255, 255)])


@dataclass(frozen=True)
class Box:
    """A marked stretch, in seconds of the recording. Without a band it is as tall as the plot."""

    start: float
    end: float
    band: Band | None = None
    label: str = ""
    colour: str = NEUTRAL
    note: str = ""


@dataclass(frozen=True)
class Spectrogram:
    """An image, and the seconds and the band that it covers."""

    image: Image.Image
    start: float
    end: float
    band: Band

    @property
    def data_uri(self) -> str:
        file = io.BytesIO()
        self.image.save(file, "JPEG", quality=88)
        return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def shown_band(clip: Clip, boxes: Sequence[Box] = ()) -> Band:
    """From 0 Hz to well above the sound and the boxes: a frog fills the picture as a bat does."""
    bands = [clip.band or occupied_band(clip), *(box.band for box in boxes)]
    top = max((band[1] for band in bands if band), default=clip.rate / 2)
    return 0.0, min(max(1.4 * top, _LOWEST_TOP_HZ), clip.rate / 2)


def spectrogram(
    clip: Clip, band: Band | None = None, *, width: int = 1200, height: int = 320
) -> Spectrogram:
    """All of the clip's samples, from 0 Hz to above its sound unless `band` says otherwise."""
    low, high = band or shown_band(clip)
    high = min(high, clip.rate / 2)
    low = low if low < high else 0.0
    duration = max(len(clip.samples), 1) / clip.rate
    # A window whose blur is about round on the screen.
    seconds = 1.2 * np.sqrt(duration / width * height / (high - low))
    window = int(np.clip(seconds * clip.rate, 32, 8192))
    n_fft = 2 ** int(np.ceil(np.log2(window)) + 1)
    levels = _decibels(clip.samples, window, n_fft, columns=width)
    first, last = (frequency / clip.rate * n_fft for frequency in (low, high))
    shown = levels[int(first) : int(last) + 1]
    floor = max(np.median(shown) - 3, shown.max() - _MAX_RANGE_DB)
    brightness = np.clip((levels - floor) / max(shown.max() - floor, 25), 0, 1)
    grey = Image.fromarray((255 * brightness).astype(np.uint8)).resize(
        (width, height), Image.Resampling.BILINEAR, (0, first + 0.5, levels.shape[1], last + 0.5)
    )
    steps = np.linspace(0, 255, len(SHADES))
    shades = np.column_stack([np.interp(np.arange(256), steps, tone) for tone in SHADES.T])
    grey.putpalette(shades.astype(np.uint8).tobytes())
    image = grey.transpose(Image.Transpose.FLIP_TOP_BOTTOM).convert("RGB")
    return Spectrogram(image, clip.offset, clip.offset + duration, (low, high))


def _decibels(samples: Floats, window: int, n_fft: int, columns: int) -> Floats:
    """Levels (frequency by time). A column takes its loudest frame, so no short call is lost."""
    frames_a_column = max(1, -(-2 * len(samples) // (window * columns)))
    centres = (np.arange(columns * frames_a_column) + 0.5) / (columns * frames_a_column)
    starts = (centres * len(samples)).astype(int).reshape(columns, frames_a_column)
    centred = samples - (samples.mean() if len(samples) else 0)
    frames = sliding_window_view(np.pad(centred, (window // 2, window)), window)
    taper = np.hanning(window).astype(np.float32)
    step = max(1, _VALUES_AT_ONCE // (n_fft * frames_a_column))
    magnitudes = [
        np.abs(np.fft.rfft(frames[starts[i : i + step]] * taper, n_fft)).max(axis=1)
        for i in range(0, columns, step)
    ]
    return 20 * np.log10(np.concatenate(magnitudes).T + 1e-10)


def spectrogram_figure(
    clip: Clip, boxes: Sequence[Box] = (), *, band: Band | None = None, height: int = 300
) -> go.Figure:
    """The spectrogram in seconds of the recording (x) and kHz (y), with `boxes` drawn on it."""
    picture = spectrogram(clip, band or shown_band(clip, boxes))
    low, high = (frequency / 1000 for frequency in picture.band)
    axis = {"showgrid": False, "ticks": "outside", "ticklen": 3}
    figure = new_figure(
        height,
        showlegend=False,
        xaxis=axis | _span("Time (s)", picture.start, picture.end),
        yaxis=axis | _span("Frequency (kHz)", low, high),
        images=[
            {
                "source": picture.data_uri,
                "xref": "x",
                "yref": "y",
                "x": picture.start,
                "y": high,
                "sizex": picture.end - picture.start,
                "sizey": high - low,
                "sizing": "stretch",
                "layer": "below",
            }
        ],
    )
    _draw_boxes(figure, boxes, picture)
    return figure


def _span(title: str, low: float, high: float) -> dict[str, object]:
    named = {"text": title, "standoff": 12}
    return {"title": named, "range": [low, high], "minallowed": low, "maxallowed": high}


def _draw_boxes(figure: go.Figure, boxes: Sequence[Box], picture: Spectrogram) -> None:
    """One trace a colour, however many boxes, and as many labels as fit without touching."""
    duration, (low, high) = picture.end - picture.start, picture.band
    inset = 0.01 * (high - low)
    outlines: dict[str, list[tuple[float | None, float | None, str]]] = {}
    labels, free_from, previous = [], -np.inf, None
    for box in sorted(boxes, key=lambda box: box.start):
        bottom, top = np.clip(box.band or picture.band, low + inset, high - inset) / 1000
        hover = plot_text(f"{box.label} {box.note}".strip() or f"{box.start:.2f} s")
        corners = [(box.start, bottom), (box.start, top), (box.end, top), (box.end, bottom)]
        points = [(x, y, hover) for x, y in [*corners, corners[0], (None, None)]]
        outlines.setdefault(box.colour, []).extend(points)
        if box.label and box.label != previous and box.start >= free_from:
            text = shortened(box.label, 24)
            room = duration * (len(text) + 2) / 100
            left = max(min(box.start, picture.end - room), picture.start)
            free_from, previous = left + room, box.label
            labels.append(
                {
                    "text": plot_text(text),
                    "x": left,
                    "y": top,
                    "xanchor": "left",
                    "yanchor": "bottom" if top * 1000 < high - 12 * inset else "top",
                    "showarrow": False,
                    "bgcolor": box.colour,
                    "font": {"color": ink_on(box.colour), "size": 12},
                }
            )
    for colour, points in outlines.items():
        x, y, hovers = zip(*points, strict=True)
        line = {"color": colour, "width": 2}
        figure.add_scatter(x=x, y=y, text=hovers, mode="lines", line=line, hoverinfo="text")
    figure.update_layout(annotations=labels)
