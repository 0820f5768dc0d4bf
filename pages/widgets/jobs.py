"""Background jobs on the page."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from archesong.progress import Progress
from archesong.workspace import Job
from pages.widgets.frame import adopt_finished_work, show_error
from pages.widgets.session import current_workspace
from pages.widgets.text import plain

Result = TypeVar("Result")

FIRST_RUN = "The first run after installing also compiles the engine, which can take a minute."


def show_job(job: Job[Any] | None, *, cancel: str | None = "Cancel") -> bool:
    """Show a job's progress, or why it stopped. True once it is done; the page reruns then.

    `cancel` is the title of the button that ends it.
    """
    if job is None:
        return False
    if job.running:
        _progress(job, cancel)
    elif job.state == "failed":
        show_error(job.error)
    elif job.state == "cancelled":
        st.info(f"Cancelled: {plain(job.title)}", icon=":material/cancel:")
    elif adopt_finished_work():
        # It ended while this page was being drawn.
        st.rerun()
    else:
        return True
    return False


def in_background(
    name: str, work: Callable[[Progress], Result], title: str, *, shared: bool = False
) -> Result | None:
    """The result of `work(progress)`, or None while the page shows its progress instead.

    The work starts by itself and its result is kept, so `name` must hold all that it depends on.
    `shared` work is done once for a whole classroom: it must use nothing of a visitor's own.
    """
    workspace = current_workspace()
    jobs = (workspace.commons if shared else workspace).jobs
    job = jobs.get(name)
    if job is None:
        job = jobs.start(name, work, title)
        # Quick work then needs no progress bar.
        job.wait(0.3)
    if show_job(job, cancel=None if shared else "Cancel"):
        return job.result
    if job.state in ("failed", "cancelled"):
        st.button("Try again", key=f"again-{name}", on_click=jobs.forget, args=(name,))
    return None


@st.fragment(run_every=0.5)
def _progress(job: Job[Any], cancel: str | None) -> None:
    if not job.running:
        st.rerun()
    seconds = time.monotonic() - job.started
    doing = "Stopping" if job.cancelling else job.message
    passed = f"{seconds // 60:.0f}:{int(seconds % 60):02}"
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(job.fraction, f"**{plain(job.title)}** · {plain(doing)} · {passed}")
            if cancel:
                key = f"cancel-{job.name}"
                st.button(cancel, key=key, on_click=job.cancel, disabled=job.cancelling)
        if seconds > 5 and job.fraction < 0.9:
            st.caption(f"This carries on if you leave or reload the page. {FIRST_RUN}")
