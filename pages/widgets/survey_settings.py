"""The sites and the time zone of a scan. Neither needs a new scan."""

import streamlit as st

from archesong.sound.clock import zone_names
from archesong.workspace.reviews import Survey
from pages.widgets.frame import guarded
from pages.widgets.surveys import caution
from pages.widgets.text import counted, plain

_RULES = {
    "auto": "The first folder, or else the recorder",
    "recorder": "The recorder's id",
    1: "Folder level 1",
    2: "Folder level 2",
    3: "Folder level 3",
}


def choose_zone(survey: Survey) -> None:
    scan = survey.scan
    zone, key = scan.zone or "UTC", f"zone-{survey.entry.key}"
    st.session_state[key] = zone
    st.selectbox(
        "Time zone",
        list(dict.fromkeys(filter(None, [zone, st.context.timezone, *zone_names()]))),
        key=key,
        accept_new_options=True,
        help="Nights and hours are given in this zone. You can also type one such as UTC+5:30.",
        on_change=guarded()(lambda: scan.set_zone(st.session_state[key], scan.recorder_zone)),
    )


def warn_of_missing_clocks(survey: Survey) -> None:
    reasons = survey.files["no_clock"][survey.files["no_clock"] != ""].value_counts()
    for reason, number in reasons.items():
        caution(f"No date for {counted(number, 'recording')}: {plain(reason)}.")


def edit_sites(survey: Survey) -> None:
    if st.button("Sites", icon=":material/location_on:"):
        _sites_dialog(survey)


@st.dialog("Sites", width="large", on_dismiss="rerun")
@guarded()
def _sites_dialog(survey: Survey) -> None:
    scan, state = survey.scan, st.session_state
    files = scan.files()
    state["site-rule"], state["recorder-zone"] = scan.site_rule, scan.recorder_zone
    with st.container(horizontal=True):
        st.selectbox(
            "Take the sites from",
            list(dict.fromkeys([*_RULES, scan.site_rule])),
            format_func=lambda rule: _RULES.get(rule, f"Folder level {rule}"),
            key="site-rule",
            help="This replaces any names that you have typed.",
            on_change=guarded()(lambda: scan.set_site_rule(state["site-rule"])),
        )
        st.selectbox(
            "The recorders' clocks were set to",
            list(dict.fromkeys(filter(None, [scan.recorder_zone, *zone_names()]))),
            index=None,
            key="recorder-zone",
            placeholder="The time zone of the results",
            accept_new_options=True,
            help="For recordings that give a time but no zone.",
            on_change=guarded()(lambda: scan.set_zone(scan.zone, state["recorder-zone"])),
        )

    @guarded()
    def rename() -> None:
        own = files["file"][files["site"] == state["old-site"]]
        scan.set_sites(dict.fromkeys(own, state["new-site"]))

    with (
        st.form("rename-site", border=False, clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.selectbox("Rename a site", sorted(set(files["site"])), key="old-site")
        st.text_input("Its new name", key="new-site", max_chars=200)
        st.form_submit_button("Rename", on_click=rename)

    # Edits are kept by row, so a table that has changed needs another widget.
    key = f"sites-{hash(tuple(files['site']))}"

    @guarded()
    def save() -> None:
        edits = state[key]["edited_rows"].items()
        scan.set_sites({files["file"].iat[row]: cells["Site"] or "" for row, cells in edits})

    columns = {"name": "Recording", "recorder": "Recorder", "site": "Site"}
    st.data_editor(
        files[list(columns)].rename(columns=columns),
        key=key,
        height=280,
        hide_index=True,
        disabled=["Recording", "Recorder"],
        on_change=save,
        alt="The site of each recording",
    )
    st.caption("Double-click a site to change it for one recording. Changes are saved at once.")
