"""The parts of an evaluation that Train and check and Compare methods both show."""

from functools import partial

import streamlit as st

from archesong.evaluation import Evaluation, Outcome, tables, words
from archesong.plots.evaluation import precision_recall_figure, roc_figure
from archesong.plots.report import REPORT_FILES, report_bytes
from archesong.workspace import Entry
from archesong.workspace.evaluations import dataset_of, make_sample, open_evaluation
from pages.widgets.classes import show_skipped
from pages.widgets.jobs import in_background
from pages.widgets.mistakes import show_confusion, show_suspects
from pages.widgets.session import current_workspace
from pages.widgets.sound import show_figure
from pages.widgets.tables import show_table
from pages.widgets.text import plain


def stored_evaluation(entry: Entry) -> Evaluation | None:
    """The evaluation of an entry. A sample's is made on first use, while progress is shown."""
    workspace = current_workspace()
    if entry.read_only and not open_evaluation(workspace, entry):
        work = partial(make_sample, workspace, entry)
        in_background(f"evaluate-sample-{entry.kind}", work, "Testing on the sample", shared=True)
    return open_evaluation(workspace, entry)


def show_cautions(evaluation: Evaluation) -> None:
    if found := words.cautions(evaluation):
        st.warning("\n\n".join(map(plain, found)), icon=":material/warning:")


def download_report(evaluation: Evaluation, name: str) -> None:
    with st.popover("Report", icon=":material/download:"):
        for file, kind in REPORT_FILES.items():
            st.download_button(
                kind.title,
                partial(report_bytes, evaluation, file),
                f"{name.replace(':', ',')} {file}",
                kind.media_type,
                type="primary" if file.endswith(".html") else "secondary",
                width="stretch",
                on_click="ignore",
            )
        st.caption("Reports hold the settings, seed and versions, and no audio.")


def show_details(outcome: Outcome, entry: Entry) -> None:
    """One method's mistakes, doubtful labels, classes and curves."""
    dataset = dataset_of(current_workspace(), entry)
    key = f"{entry.kind}-{entry.key}-{outcome.candidate.name}"
    doubtful = f"Probably mislabelled ({len(outcome.suspects):,})"
    mistakes, suspects, classes, curves = st.tabs(
        ["Mistakes", doubtful, "Classes", "Curves"], key=f"details-{key}", on_change="rerun"
    )
    if mistakes.open:
        with mistakes:
            show_confusion(outcome, dataset, key)
    if suspects.open:
        with suspects:
            show_suspects(outcome, dataset, key)
    if classes.open:
        with classes:
            show_table(tables.class_table(outcome), "The figures of each class")
            st.caption(
                "Recall is the share of a class's clips that get its name. Precision is the share "
                "of the clips with its name that belong to it."
            )
            show_skipped(row.values() for row in tables.skipped_table(outcome.plan))
    if curves.open:
        with curves:
            _curves(outcome, key)


def _curves(outcome: Outcome, key: str) -> None:
    figures = (
        ("ROC", "roc_auc", "area", roc_figure),
        ("Precision and recall", "average_precision", "average precision", precision_recall_figure),
    )
    for column, (title, metric, summary, draw) in zip(st.columns(2), figures, strict=True):
        with column:
            st.markdown(
                f"**{title}** :gray[· {summary} {words.percent_range(outcome.metric(metric))}]"
            )
            show_figure(draw(outcome), key=f"{metric}-{key}", alt=f"{title}: a curve a class")
