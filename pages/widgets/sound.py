"""Seeing and hearing a clip, and showing figures."""

from collections.abc import Sequence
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
    """A player at an even loudness. Ultrasound is slowed down, as by a bat detector."""
    band = clip.band or occupied_band(clip)
    ultrasonic = band is not None and sum(band) / 2 > _HIGHEST_AUDIBLE_HZ
    rate = clip.rate // _SLOWDOWN if ultrasonic else clip.rate
    samples = clip.samples - clip.samples.mean()
    samples *= 0.7 / max(np.abs(samples).max(), 1e-4)
    st.audio(wav_bytes(samples, rate), autoplay=autoplay, alt="Play the recording")
    if ultrasonic:
        st.caption(f"Played {_SLOWDOWN} times slower, so that you can hear it.")


def show_figure(figure: go.Figure, *, key: str, toolbar: bool = True, **options: Any) -> Any:
    """`st.plotly_chart` with a short toolbar: zoom, reset and download."""
    config = {
        "displaylogo": False,
        "displayModeBar": "hover" if toolbar else False,
        "modeBarButtons": [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
        "toImageButtonOptions": {"filename": "archesong", "scale": 2},
    }
    return st.plotly_chart(figure, key=key, config=config, **options)
