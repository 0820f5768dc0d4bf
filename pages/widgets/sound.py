"""Seeing and hearing a clip, and showing figures."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from archesong.plots.spectrogram import Box, spectrogram_figure
from archesong.sound.band import occupied_band
from archesong.sound.clip import Band, Clip
from archesong.sound.decoding import wav_bytes

_HIGHEST_AUDIBLE_HZ = 16_000
_SLOWDOWN = 10


def show_sound(
    clip: Clip,
    boxes: Sequence[Box] = (),
    *,
    key: str,
    band: Band | None = None,
    height: int = 300,
    autoplay: bool = False,
) -> None:
    """A spectrogram above its player."""
    figure = spectrogram_figure(clip, boxes, band=band, height=height)
    with st.container(gap="xsmall"):
        show_figure(figure, key=key, alt="Spectrogram of the recording")
        play(clip, autoplay=autoplay)


def play(clip: Clip, *, autoplay: bool = False) -> None:
    wav, slowdown = playable(clip)
    st.audio(wav, autoplay=autoplay, alt="Play the recording")
    if slowdown > 1:
        st.caption(f"Played {slowdown} times slower, so that you can hear it.")


def playable(clip: Clip) -> tuple[bytes, int]:
    """A WAV at an even loudness, and how much it is slowed down, as ultrasound must be."""
    band = clip.band or occupied_band(clip)
    slowdown = _SLOWDOWN if band is not None and sum(band) / 2 > _HIGHEST_AUDIBLE_HZ else 1
    samples = clip.samples - clip.samples.mean()
    samples *= 0.7 / max(np.abs(samples).max(), 1e-4)
    return wav_bytes(samples, clip.rate // slowdown), slowdown


def show_figure(figure: go.Figure, *, key: str, toolbar: bool = True, **options: Any) -> Any:
    """`st.plotly_chart` with a short toolbar: zoom, reset and download."""
    config = {
        "displaylogo": False,
        "displayModeBar": "hover" if toolbar else False,
        "modeBarButtons": [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
        "toImageButtonOptions": {"filename": "archesong", "scale": 2},
    }
    return st.plotly_chart(figure, key=key, config=config, **options)


def clickable_figure(
    figure: go.Figure, key: str, choose: Callable[[Any], object], *, toolbar: bool = True
) -> None:
    """A click calls `choose` with the point's `customdata`."""

    def clicked() -> None:
        for point in st.session_state[key].selection.points[-1:]:
            choose(point["customdata"])

    selecting = {"on_select": clicked, "selection_mode": "points"}
    show_figure(figure, key=key, toolbar=toolbar, alt=key.capitalize(), **selecting)
