"""What a review is good for: a threshold, an estimate of misses, and a better model."""

from functools import partial

import streamlit as st

from archesong.survey.checked import with_answers
from archesong.survey.precision import FEWEST_VERDICTS, misses, precision_curve, threshold_for
from archesong.survey.queues import STRETCH_SECONDS
from archesong.survey.retraining import is_in_doubt
from archesong.survey.verdicts import CONFIRMED, REJECTED, Verdict
from archesong.workspace.reviews import Survey, not_learnt, retrain_model, scan_again
from pages.widgets.frame import guarded
from pages.widgets.jobs import show_job
from pages.widgets.navigation import PAGES
from pages.widgets.reviewing import BANDS, UNDETECTED, queue_of
from pages.widgets.session import current_workspace, use
from pages.widgets.surveys import caution
from pages.widgets.text import counted, plain

_PRECISIONS = (0.7, 0.8, 0.9, 0.95, 0.99)


def show_outcomes(survey: Survey, label: str, verdicts: list[Verdict]) -> None:
    parts = {"Threshold": _threshold, "Missed calls": _misses, "A better model": _retraining}
    for column, (title, show) in zip(st.columns(3, border=True), parts.items(), strict=True):
        with column, guarded():
            st.markdown(f"**{title}**")
            show(survey, label, verdicts)


def _threshold(survey: Survey, label: str, verdicts: list[Verdict]) -> None:
    fresh = not_learnt(current_workspace(), survey, verdicts)
    answered = with_answers(survey.events[survey.events["label"] == label], fresh)
    curve, now = precision_curve(answered), survey.scan.thresholds[label]
    kept = counted(int((answered["confidence"] >= now).sum()), "detection")
    if curve.empty:
        judged = answered["verdict"].isin((CONFIRMED, REJECTED)).sum()
        st.markdown(f"Now {now:g}, with {kept}.")
        st.caption(
            f"Confirm or reject {FEWEST_VERDICTS - judged} more, best under *{BANDS}*, "
            "to choose it by precision."
            + (" Sounds that this model learnt from do not count." if fresh != verdicts else "")
        )
        return
    wanted = st.select_slider(
        "Detections that should be right",
        _PRECISIONS,
        0.9,
        format_func="{:.0%}".format,
        key="precision",
        persist_state="session",
    )
    if (found := threshold_for(curve, wanted)) is None:
        st.markdown(
            f"Your verdicts support {curve['precision'].max():.0%} at most. Check more, or retrain."
        )
    else:
        st.markdown(
            f"From **{found.confidence:g}** up, about {found.precision:.0%} of "
            f"{counted(found.detections, 'detection')} are right."
        )
        st.button(
            "Use this threshold",
            disabled=found.confidence == now,
            on_click=guarded()(survey.scan.set_thresholds),
            args=({label: found.confidence},),
        )
    st.caption(f"Now {now:g}, with {kept}.")


def _misses(survey: Survey, label: str, verdicts: list[Verdict]) -> None:
    sample, hours = queue_of(survey, label, UNDETECTED)
    if (found := misses(with_answers(sample, verdicts))) is None:
        st.caption(f"Answer a page or two under *{UNDETECTED}* for an estimate.")
        return
    stretches = hours * 3600 / STRETCH_SECONDS
    st.markdown(
        f"You heard it in **{found.missed} of {found.heard}** undetected stretches. Of all "
        f"{stretches:,.0f}, between {found.low * stretches:,.0f} and {found.high * stretches:,.0f} "
        "hold a missed call."
    )
    st.caption(f"A 95% interval. A stretch lasts about {STRETCH_SECONDS:g} s.")


def _retraining(survey: Survey, label: str, verdicts: list[Verdict]) -> None:
    workspace, scan = current_workspace(), survey.entry
    job = workspace.jobs.get(name := f"retrain-{scan.key}")

    @guarded()
    def retrain() -> None:
        workspace.jobs.start(name, partial(retrain_model, workspace, scan), "Retraining")

    usable = sum(not is_in_doubt(verdict) for verdict in verdicts)
    st.button(
        f"Retrain with {counted(usable, 'verdict')}",
        icon=":material/model_training:",
        disabled=bool(job and job.running) or not usable,
        on_click=retrain,
    )
    if show_job(job) and job and job.result:
        st.markdown(f"**{plain(job.result.name)}** is ready, beside the old model.")
        if skipped := len(job.result.facts["skipped"]):
            left_out = counted(skipped, "example")
            caution(f"It lacks {left_out} that could not be read. *Train and check* says why.")
        if st.button("Scan again with it", type="primary"):
            use(scan_again(workspace, scan, job.result))
            st.switch_page(PAGES["scan"].script)
    else:
        st.caption(
            "Confirmed sounds become examples and rejected ones background. The old model stays, "
            "and your verdicts hold for the new one."
        )
