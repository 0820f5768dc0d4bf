"""The switch that adds BirdNET's network to a method."""

import streamlit as st

from archesong.workspace.networks import keep_network, kept_network
from archesong.workspace.uploads import Upload
from pages.widgets.frame import guarded
from pages.widgets.session import current_workspace

_DOWNLOAD = "https://zenodo.org/records/15050749"
_LICENCE = "Its licence, CC BY-NC-SA 4.0, allows **non-commercial use only**."


def birdnet_settings() -> dict[str, str] | None:
    """The setting that names the network: empty if it is not wanted, None while it is missing."""
    workspace = current_workspace()
    if workspace.is_visitor or not st.toggle(
        "Use BirdNET's network too :gray[(more accurate on birds and frogs, slower, "
        "non-commercial)]",
        key="birdnet",
        persist_state="session",
    ):
        return {}
    if network := kept_network(workspace):
        st.caption(f"The network is kept in this workspace. {_LICENCE}")
        return {"embedding": str(network)}
    st.markdown(
        f"Download `BirdNET_v2.4_tflite.zip` from [its makers]({_DOWNLOAD}), unpack it, and drop "
        f"`audio-model.tflite` here. You do this once. {_LICENCE}"
    )
    if file := st.file_uploader("BirdNET 2.4's network", "tflite", label_visibility="collapsed"):
        with guarded(), st.spinner("Trying the network"):
            keep_network(workspace, Upload(file.name, file.getvalue()))
            st.rerun()
    return None
