"""A recording with a model's answer drawn on it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from archesong.datasets import Example
from archesong.errors import BadFileError
from archesong.labels import UNKNOWN
from archesong.plots.scores import percent, scores_figure
from archesong.plots.spectrogram import Box
from archesong.plots.theme import NEUTRAL, class_colours
from archesong.progress import Progress
from archesong.samples import HOME_CLIP, SAMPLE_DATA
from archesong.sound.clip import Clip
from archesong.sound.decoding import audio_info
from archesong.workspace import Entry
from archesong.workspace.uploads import shown_name
from pages.widgets.jobs import in_background
from pages.widgets.session import current_workspace
from pages.widgets.sound import show_figure, show_sound
from pages.widgets.text import counted, plain

if TYPE_CHECKING:
    from archesong.model import Identification, Prediction

MAX_CLIP_MINUTES = 10


def show_identification(model: Entry, file: Path) -> "Identification | None":
    """Show the recording at once, and the answer when the model has one."""
    clip = _read(file)
    sound, answer = st.columns([2, 1], gap="medium")
    with answer:
        if found := _identified(model, file):
            _show_answer(found.overall)
    with sound:
        show_sound(clip, _boxes(found.calls) if found else (), key="identified", height=270)
    return found


def show_home_identification() -> None:
    """The sample model's answer for the home clip: the stored one until the model is ready."""
    from archesong.workspace.sample_answer import read_sample_answer

    workspace = current_workspace()
    job = workspace.commons.jobs.get(_job_name(workspace.sample_model, HOME_CLIP))
    live = job and job.result
    found = live or read_sample_answer()
    sound, answer = st.columns([2, 1], gap="medium")
    with answer:
        _show_answer(found.overall)
    with sound:
        show_sound(_read(HOME_CLIP), _boxes(found.calls), key="identified", height=230)
    if live:
        st.caption(
            "A synthetic “wavy whistler”, named by the sample model. "
            "The model learnt from other individuals and has never heard this one."
        )
        return
    st.caption(
        "A synthetic “wavy whistler”. This is the sample model's stored answer, "
        "shown while the model gets ready on this computer."
    )
    # Started last, because compiling would hold up the drawing.
    if _identified(workspace.sample_model, HOME_CLIP):
        st.rerun()


def show_calls(found: "Identification", file: Path) -> None:
    """The answer as a table and as a download."""
    from archesong.model import predictions_csv

    rows = [
        replace(row, example=replace(row.example, file=Path(file.name)))
        for row in (found.overall, *found.calls)
    ]
    table, button = st.columns([4, 1])
    button.download_button(
        "Download CSV",
        predictions_csv(rows, list(found.overall.scores)),
        f"{file.stem}.csv",
        "text/csv",
        help="A row for the whole recording, then a row a call, with every class's score.",
        icon=":material/download:",
        on_click="ignore",
        width="stretch",
    )
    if found.calls:
        seconds = st.column_config.NumberColumn(format="%.2f")
        table.expander(f"{counted(len(found.calls), 'call')} marked").dataframe(
            {
                "Start (s)": [call.start for call in found.calls],
                "End (s)": [call.end for call in found.calls],
                "Label": [call.label for call in found.calls],
                "Confidence": [_confidence(call) for call in found.calls],
            },
            column_config={"Start (s)": seconds, "End (s)": seconds},
            alt="The calls in the recording",
        )


def _identified(model: Entry, file: Path) -> "Identification | None":
    def identify(progress: Progress) -> "Identification":
        # Imported here, so that the page does not wait for the engine.
        from archesong.workspace.models import open_model

        opened = open_model(model, progress)
        progress(0.9, "Listening")
        return opened.identify(Example(file))

    shared = model.read_only and file.is_relative_to(SAMPLE_DATA)
    return in_background(_job_name(model, file), identify, "Identifying", shared=shared)


def _job_name(model: Entry, file: Path) -> str:
    return f"identify {model.key} {file}"


def _read(file: Path) -> Clip:
    try:
        if audio_info(file).duration > 60 * MAX_CLIP_MINUTES:
            raise BadFileError(file, f"is longer than {MAX_CLIP_MINUTES} minutes; scan it instead")
        return Example(file).read()
    except BadFileError as error:
        raise BadFileError(shown_name(file), error.cause) from error


def _show_answer(overall: "Prediction") -> None:
    known = overall.label != UNKNOWN
    with st.container(gap=None, key="answer"):
        st.header(plain(overall.label) if known else "Unknown", anchor=False)
        detail = f"Confidence {_confidence(overall)}" if known else overall.reason
        st.markdown(f":gray[{plain(detail)}]")
    if overall.scores:
        figure = scores_figure(overall.scores)
        show_figure(figure, key="scores", toolbar=False, alt="The most probable classes")


def _confidence(answer: "Prediction") -> str:
    return "" if answer.label == UNKNOWN else percent(answer.confidence or 0.0)


def _boxes(calls: Sequence["Prediction"]) -> list[Box]:
    colours = class_colours(name for call in calls for name in call.scores)
    return [
        Box(
            call.start or 0.0,
            call.end or 0.0,
            call.example.band,
            call.label,
            colours.get(call.label, NEUTRAL),
            _confidence(call),
        )
        for call in calls
    ]
