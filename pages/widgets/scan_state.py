"""How far the current scan is, and what it has found."""

import pandas as pd
import streamlit as st

from archesong.survey import Scan
from archesong.survey.durations import spoken
from archesong.survey.exports import detections_csv, files_csv
from archesong.survey.moving import lost_recordings
from archesong.workspace import Entry
from archesong.workspace.scans import for_download, open_scan, scan_job, start_scan
from pages.widgets.frame import guarded, show_error
from pages.widgets.jobs import show_job
from pages.widgets.missing import warn_of_missing_audio
from pages.widgets.scans import current_scan
from pages.widgets.session import current, current_workspace
from pages.widgets.survey_exports import download_button
from pages.widgets.text import counted, plain


def show_current_scan() -> None:
    entry = current("scans")
    if entry is None:
        return
    workspace = current_workspace()
    job = scan_job(workspace, entry)
    running = bool(job and job.running)
    with st.container(border=True, key="scan"), guarded():
        scan = open_scan(entry)
        finished = scan.finished
        with st.container(horizontal=True, vertical_alignment="bottom"):
            current_scan()
            if not running and st.button(
                "Look for new files" if finished else "Carry on",
                type="secondary" if finished else "primary",
                help="Scans only what is new, has changed or could not be read before.",
            ):
                start_scan(workspace, entry).wait(0.3)
                st.rerun()
        if running:
            show_job(job, cancel="Stop")
            return
        files = scan.files()
        warn_of_missing_audio(entry, lost_recordings(files))
        if job and job.error:
            show_error(job.error)
        if not finished:
            waiting = counted(int((files["outcome"] == "waiting").sum()), "recording")
            left = f" with {waiting} to go" if len(files) else ""
            st.info(f"This scan stopped{left}. What it has done is kept.", icon=":material/pause:")
        if len(files):
            _show_findings(entry, scan, files)


def _show_findings(entry: Entry, scan: Scan, files: pd.DataFrame) -> None:
    workspace, events = current_workspace(), scan.events()
    detections = events[scan.reaches(events)]
    done, failed = (files[files["outcome"] == outcome] for outcome in ("done", "failed"))
    with st.container(horizontal=True):
        st.metric("Recordings scanned", f"{len(done):,} of {len(files):,}")
        st.metric("Audio", spoken(done["analysed"].sum()))
        st.metric("Sites", f"{done['site'].nunique():,}")
        st.metric("Detections", f"{len(detections):,}")
    if len(failed):
        with st.expander(
            f"{counted(len(failed), 'file')} could not be read", icon=":material/warning:"
        ):
            causes = {"File": failed["name"].tolist(), "Cause": failed["cause"].tolist()}
            st.dataframe(causes, alt="The files that could not be read")
    for reason, count in done["no_clock"][done["clock"].isna()].value_counts().items():
        st.caption(f"No clock time for {counted(count, 'recording')}: {plain(reason)}.")

    def per_class(table: pd.DataFrame, column: str, how: str) -> list[int]:
        return table.groupby("label")[column].agg(how).reindex(scan.classes, fill_value=0).tolist()

    counts = per_class(detections, "file", "size")
    table = {
        "Class": scan.classes,
        "Detections": counts,
        "Sites": per_class(detections, "site", "nunique"),
        "Threshold": list(scan.thresholds.values()),
        "Candidates below it": per_class(events.drop(detections.index), "file", "size"),
    }
    bar = st.column_config.ProgressColumn(format="%d", max_value=max(*counts, 1), color="primary")
    st.dataframe(
        pd.DataFrame(table).sort_values("Detections", ascending=False, kind="stable"),
        column_config={
            "Detections": bar,
            "Threshold": st.column_config.NumberColumn(format="%.2f"),
        },
        hide_index=True,
        alt="Detections by class",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        for what, content in (
            ("detections", lambda: detections_csv(for_download(workspace, detections, files))),
            ("list of files", lambda: files_csv(for_download(workspace, files, files))),
        ):
            download_button(entry, f"Download {what}", f"{what}.csv", content)
        st.caption(f"Found by “{plain(entry.facts['model'])}”, before any review.")
