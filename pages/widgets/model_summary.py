"""What a stored model learnt from, in plain words."""

from functools import partial

import streamlit as st

from archesong.model import METHODS, MODEL_SUFFIX
from archesong.workspace import Entry
from archesong.workspace.models import model_bytes
from pages.widgets.classes import show_classes, show_skipped
from pages.widgets.text import counted, plain

FEW_EXAMPLES = 3


def show_training(entry: Entry, dataset: Entry) -> None:
    facts = entry.facts
    counts = facts["classes"]
    classes = counted(len(counts), "class", "classes")
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.subheader(f"{plain(entry.name)} is ready", anchor=False)
            if "dataset" in facts:
                st.caption(
                    f"It learnt {classes} from {counted(sum(counts.values()), 'example')} of "
                    f"“{plain(facts['dataset'])}” in {facts['seconds']:g} s, "
                    f"by the method “{plain(method_title(entry))}”."
                )
            else:
                st.caption(
                    f"It was uploaded, and knows {classes}. There is no dataset to check on."
                )
        download_model(entry, key="summary")
    # The form above shows the classes of the current dataset.
    if facts.get("dataset_key") != dataset.key:
        show_classes(counts)
    if few := [name for name, count in counts.items() if count < FEW_EXAMPLES]:
        more = f" and {len(few) - 5} more" if len(few) > 5 else ""
        st.caption(
            f"Fewer than {FEW_EXAMPLES} examples: {plain(', '.join(few[:5]))}{more}. "
            "Recordings of other individuals and places will help most there."
        )
    if facts.get("unlabelled"):
        st.caption(f"Left out: {counted(facts['unlabelled'], 'example')} without a label.")
    show_skipped(facts.get("skipped", ()))


def method_title(entry: Entry) -> str:
    name = entry.facts["method"]
    title = METHODS[name].title if name in METHODS else name
    settings = entry.facts.get("options", {}).get("settings") or {}
    return f"{title}, with BirdNET" if settings.get("embedding") else title


def download_model(entry: Entry, *, key: str) -> None:
    name = f"{entry.name}{MODEL_SUFFIX}"
    with st.popover("Download", icon=":material/download:", key=f"download-{key}"):
        excerpts = st.checkbox(
            "Include short excerpts of the training recordings",
            value=True,
            help="They let others hear what a call was matched with. Leave them out if the "
            "recordings are not yours to share.",
            key=f"excerpts-{key}",
        )
        st.download_button(
            "Save model file",
            partial(model_bytes, entry, excerpts=excerpts),
            name,
            "application/octet-stream",
            key=f"save-{key}",
            type="primary",
            on_click="ignore",
        )
