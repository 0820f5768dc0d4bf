"""Why this label: the moments that carried a decision, beside the sounds that they matched."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import streamlit as st

from archesong.datasets import Example
from archesong.labels import UNKNOWN
from archesong.lessons.listening import faded
from archesong.plots.patches import band_of, moment_figure
from archesong.plots.theme import shortened
from archesong.progress import Progress
from archesong.samples import SAMPLE_DATA
from archesong.sound.clip import Band, Clip
from archesong.workspace import Entry
from pages.widgets.jobs import in_background
from pages.widgets.sound import play, show_figure
from pages.widgets.text import plain

if TYPE_CHECKING:
    from archesong.model import Identification
    from archesong.model.predictions import Match

_MOMENTS = 3
_RIVALS = 3


class _Explanation(NamedTuple):
    matches: "list[Match]"
    moments: list[Clip]
    """The sound of each match in the recording, with as much around it as its source has."""
    band: Band


def show_why(model: Entry, file: Path, found: "Identification") -> None:
    scores = found.overall.scores
    if not scores:
        return
    known = found.overall.label != UNKNOWN
    # In a recording of several species, each one that was heard can be asked about.
    heard = [call.label for call in found.calls if call.label in scores]
    ranked = sorted(scores, key=lambda name: -scores[name])
    with st.container(border=True, key="why", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Why this label" if known else "What came closest", anchor=False)
            label = st.selectbox(
                "Evidence for",
                list(dict.fromkeys([*ranked[:_RIVALS], *heard])),
                format_func=lambda name: f"Evidence for {name}",
                label_visibility="collapsed",
                width=300,
            )
        explanation = in_background(
            f"explain {model.key} {file} {label}",
            lambda progress: _explain(model, file, label, progress),
            "Finding the moments",
            shared=model.read_only and file.is_relative_to(SAMPLE_DATA),
        )
        if explanation is not None:
            _show_matches(explanation, label)


def _explain(model: Entry, file: Path, label: str, progress: Progress) -> _Explanation:
    # Imported here, so that the page does not wait for the engine.
    from archesong.workspace.models import open_model

    opened = open_model(model, progress)
    matches = opened.explain(Example(file), label, _MOMENTS)
    moments = [Example(file, start=m.start, end=m.end).read(_margin(m)) for m in matches]
    sources = [match.source.excerpt for match in matches if match.source.excerpt]
    band = band_of(moments + sources, opened.front_end.band_)
    return _Explanation(matches, moments, band)


def _margin(match: "Match") -> float:
    """Both pictures then have one scale of time, so that slopes and rhythms can be compared."""
    length, excerpt = match.end - match.start, match.source.excerpt
    return max(len(excerpt.samples) / excerpt.rate - length, 0) / 2 if excerpt else length


def _show_matches(explanation: _Explanation, label: str) -> None:
    matches, moments, band = explanation
    if not matches:
        st.markdown(f"No moment of this recording speaks for {plain(label)}.")
        return
    st.caption(
        f"The moments that spoke most for {plain(label)}, and the training sounds that they "
        "matched. If they are only noise, doubt the label."
    )
    columns = st.columns(_MOMENTS, gap="medium")
    for number, (match, moment) in enumerate(zip(matches, moments, strict=True)):
        with columns[number], st.container(gap="xxsmall"):
            st.markdown(f"**At {match.start:.2f} s** :gray[· {match.share:.0%} of the evidence]")
            _show_moment(moment, band, f"why-moment-{number}")
            source = match.source
            if source.excerpt is None:
                st.caption("This model was saved without excerpts of its training recordings.")
                continue
            st.space("xsmall")
            st.markdown(f"matched **{plain(shortened(source.name, 26))}**")
            _show_moment(source.excerpt, band, f"why-source-{number}")


def _show_moment(clip: Clip, band: Band, key: str) -> None:
    figure = moment_figure(clip, clip.start, clip.end, band, 150)
    show_figure(figure, key=key, alt="Spectrogram of the moment")
    play(faded(clip))
