"""The buttons that export a survey. A file is made when it is asked for."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from archesong.survey.exports import (
    CLIP_MARGIN,
    MOST_ZIP_BYTES,
    detections_csv,
    export_zip,
    files_csv,
)
from archesong.survey.nights import nights_csv
from archesong.survey.verdicts import CONFIRMED, REJECTED
from archesong.workspace import Entry
from archesong.workspace.reviews import Survey
from archesong.workspace.scans import for_download
from pages.widgets.frame import guarded
from pages.widgets.session import current_workspace
from pages.widgets.text import counted

_ALL, _NOT_REJECTED, _CONFIRMED = "All detections", "All but the rejected", "Confirmed only"
_ZIPS = {
    "raven": ("Raven tables", "One selection table a recording."),
    "audacity": ("Audacity labels", "One label track a recording."),
    "clips": ("Audio clips", "One WAV a detection, in a folder a class."),
}


@st.fragment
@guarded()
def export_buttons(survey: Survey, checked: pd.DataFrame, label: str) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Export**", width="content")
            which = st.segmented_control(
                "Which detections",
                (_ALL, _NOT_REJECTED, _CONFIRMED),
                default=_NOT_REJECTED,
                required=True,
                key="exported",
                label_visibility="collapsed",
            )
            one_class = checked["label"].nunique() > 1 and st.toggle("This class only")
            of_classes = checked[checked["label"] == label] if one_class else checked
            table = _chosen(of_classes, which)
            classes = counted(table["label"].nunique(), "class", "classes")
            st.markdown(f":gray[{len(table):,} in {classes}]")

        button, files = partial(download_button, survey.entry), survey.files
        # An error while a file is being made would reach the browser without its message.
        too_many = (clip_bytes := _clip_bytes(table, files)) > MOST_ZIP_BYTES
        named = partial(for_download, current_workspace(), files=files)

        def zipped(kind: str) -> bytes:
            # Clips are read from the paths, and hold none.
            tables = (table, files) if kind == "clips" else (named(table), named(files))
            return export_zip(kind, *tables)

        labels = [label] if one_class else sorted({*survey.scan.classes, *checked["label"]})
        with st.container(horizontal=True, gap="xsmall"):
            name = f"{which.lower()}.csv"
            button("CSV", name, lambda: detections_csv(named(table)), "A row a detection.")
            for kind, (title, help) in _ZIPS.items():
                disabled = table.empty or (kind == "clips" and too_many)
                button(title, f"{which.lower()}, {kind}.zip", partial(zipped, kind), help, disabled)
            button(
                "Site by night",
                "site by night.csv",
                lambda: nights_csv(files, checked, labels),
                "A row a class, site and night, with confirmed and unchecked minutes apart.",
            )
            button(
                "Recordings",
                "recordings.csv",
                lambda: files_csv(named(files)),
                "With each outcome.",
            )
        if too_many:
            st.caption(
                f"These audio clips would take {clip_bytes / 1e9:.1f} GB, and a download holds "
                f"{MOST_ZIP_BYTES / 1e9:g} GB. Choose fewer, such as *{_CONFIRMED}*."
            )


def download_button(
    scan: Entry,
    title: str,
    name: str,
    make: Callable[[], str | bytes],
    help: str | None = None,
    disabled: bool = False,
) -> None:
    def content() -> bytes:
        made = make()
        # Excel needs the mark to read accents.
        return made.encode("utf-8-sig") if isinstance(made, str) else made

    icon, name = ":material/download:", f"{scan.name} {name}"
    st.download_button(
        title, content, name, help=help, icon=icon, on_click="ignore", disabled=disabled
    )


def _clip_bytes(table: pd.DataFrame, files: pd.DataFrame) -> float:
    """Two a sample, and for each clip 1,000 for its header and its entry in the zip."""
    rates = table["file"].map(files.set_index("file")["rate"]).astype(float)
    return float((2 * rates * (table["end"] - table["start"] + 2 * CLIP_MARGIN) + 1000).sum())


def _chosen(checked: pd.DataFrame, which: str) -> pd.DataFrame:
    if which == _CONFIRMED:
        return checked[checked["verdict"] == CONFIRMED]
    return checked if which == _ALL else checked[checked["verdict"] != REJECTED]
