"""Archetypes of the wine data or of the reader's own table."""

from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from archesong.archetypes import ArchetypalAnalysis, simplex_encode
from archesong.arrays import Floats
from archesong.errors import BadFileError
from archesong.lessons.archetype_fits import MOST_COUNTED
from archesong.lessons.point_sets import MAX_POINTS
from archesong.lessons.tables import (
    MAX_COLUMNS,
    MAX_MEGABYTES,
    MAX_ROWS,
    Measurements,
    Samples,
    read_measurements,
    wine,
)
from archesong.plots.archetypes import count_figure
from archesong.plots.tables import profile_figure, simplex_scene
from archesong.workspace.uploads import Upload, save_upload
from pages.widgets.archetype_fitting import count_choice
from pages.widgets.frame import show_error
from pages.widgets.lesson import Lesson, download_atoms, show_figure
from pages.widgets.plane_controls import OWN_POINTS, above, choose_atoms, presets
from pages.widgets.point_editor import point_editor
from pages.widgets.text import counted, plain
from pages.widgets.url_settings import overwrite, write

_TABLE, _UPLOAD, _REFUSAL = "own-table", "own-table-upload", "own-table-refusal"
_WINE = "Italian wines of three cultivars, measured by Forina and others; from scikit-learn."


def table(lesson: Lesson) -> None:
    stage = above("In many dimensions, atoms are pure types")
    own: Measurements | None = st.session_state.get(_TABLE)
    with stage.controls:
        with st.container(horizontal=True, vertical_alignment="center"):
            titles = {"wine": "Wine"} | ({"own": own.name} if own else {})
            name = lesson.select(
                "Table", "table", titles, clears=("columns",), label_visibility="collapsed"
            )
            with st.popover("Upload", icon=":material/upload:"):
                st.file_uploader(
                    f"A table of up to {MAX_ROWS:,} rows and {MAX_COLUMNS} columns",
                    ["csv", "tsv", "txt", "xlsx"],
                    key=_UPLOAD,
                    on_change=_read_upload,
                    max_upload_size=MAX_MEGABYTES,
                )
                if refusal := st.session_state[_UPLOAD] and st.session_state.get(_REFUSAL):
                    show_error(refusal)
            measurements = own if own and name == "own" else wine()
            with st.popover("More", icon=":material/tune:"):
                usual = measurements.usual_columns()
                columns = lesson.several("Columns", "columns", list(measurements.numbers), usual)
                seed = lesson.seed()
        n_atoms = choose_atoms(lesson, 3, MOST_COUNTED)
        samples = measurements.samples(columns)
        atoms, explained = _fit(samples.scaled, n_atoms, seed)
        with presets():
            if name == "own" and len(columns) == 2 and len(samples.scaled) <= MAX_POINTS:
                st.button("Drag its points", type="tertiary", on_click=_to_plane, args=(samples,))
            download_atoms({"archetypes": samples.restored(atoms)}, columns)
    stage.words.markdown(
        "The **simplex plot** places each row by its weights: at a corner it is that atom, in the "
        "middle an even mix. A **profile** shows where an atom is high or low. Columns are scaled "
        "to equal spread, and the fit never sees the colours. "
        f"On {counted(len(samples.scaled), 'row')} and {counted(len(columns), 'column')}, "
        f"the atoms explain **{explained:.0%}**."
    )
    with stage.picture:
        left, right = st.columns([2, 3], gap="medium")
        with left:
            scene = simplex_scene(simplex_encode(samples.scaled, atoms), samples.groups)
            point_editor(lesson, [scene], "simplex-plot", height=280)
        with right:
            show_figure(profile_figure(samples.percentiles(atoms), columns), "profiles")
        st.caption(_remarks(measurements, samples) if name == "own" else _WINE)
        if lesson.toggle("Show the scree plot and the stability", "scree"):
            show_figure(count_figure(count_choice(samples.scaled, seed), n_atoms), "scree")


@st.cache_data(max_entries=64, show_spinner="Fitting archetypes")
def _fit(samples: Floats, n_atoms: int, seed: int) -> tuple[Floats, float]:
    model = ArchetypalAnalysis(n_atoms, n_init=3, random_state=seed).fit(samples)
    return model.archetypes_, model.explained_variance_ratio_


def _read_upload() -> None:
    st.session_state.pop(_REFUSAL, None)
    if (file := st.session_state[_UPLOAD]) is None:
        return
    with TemporaryDirectory() as folder:
        try:
            path = save_upload(Path(folder), Upload(file.name, file.getvalue()))
            st.session_state[_TABLE] = read_measurements(path)
        except BadFileError as error:
            st.session_state[_REFUSAL] = BadFileError(file.name, error.cause)
            return
    write({"table": "own", "columns": None})


def _to_plane(samples: Samples) -> None:
    st.session_state[OWN_POINTS] = samples
    overwrite({"set": "table"})


def _remarks(measurements: Measurements, samples: Samples) -> str:
    remarks = ["Your table stays in this tab: a link does not carry it."]
    if samples.n_left_out:
        remarks.append(f"Left out for text or an empty cell: {counted(samples.n_left_out, 'row')}.")
    names = [*measurements.numbers, *measurements.texts]
    if unused := [name for name in names if name not in samples.columns]:
        remarks.append(f"Columns not fitted: {plain(', '.join(unused))}.")
    return " ".join(remarks)
