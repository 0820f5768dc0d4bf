"""The pages, in one process, as Streamlit's server runs them. The browser's drawing is left out.

A step lasts until its page has been drawn with no background work left.
"""

import logging
import os
from pathlib import Path

from streamlit.testing.v1 import AppTest

from archesong.samples import APP_FOLDER
from archesong.workspace import own_workspace
from benchmarks.features.inputs import Inputs
from benchmarks.features.measuring import Meter
from pages.widgets.navigation import PAGES

# The first part of each lesson, and every other part that works on the dataset.
_LESSONS = {
    "archetypes": ["corners", "starts"],
    "deep_dictionaries": ["three", "nine"],
    "map_of_sounds": ["listen", "edges", "gallery"],
    "local_vector_pairs": ["pairs", "recordings"],
    "nearest_or_simplex": ["rules", "agreement", "accuracy"],
    "conv_codes": ["code", "min-hash", "collisions"],
}


class Tab:
    def __init__(self) -> None:
        self.app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=3600)

    def open(self, page: str, **settings: object) -> None:
        self.app.switch_page(PAGES[page].script)
        self.app.query_params = {key: str(value) for key, value in settings.items()}
        self.settle()

    def click(self, label: str) -> None:
        _labelled(self.app.button, label).click()
        self.settle()

    def fill(self, label: str, text: object) -> None:
        _labelled(self.app.text_input, label).set_value(str(text))
        self.draw()

    def draw(self) -> None:
        self.app.run()
        for failure in (*self.app.exception, *self.app.error):
            raise RuntimeError(failure.value)

    def settle(self) -> None:
        self.draw()
        while self.app.get("progress"):
            for job in own_workspace().jobs:
                job.wait()
            self.draw()


def run(inputs: Inputs, folder: Path, measure: Meter) -> None:
    os.environ["ARCHESONG_WORKSPACE"] = str(folder)
    # AppTest's own thread has no page, of which Streamlit would warn at every step.
    logging.disable(logging.WARNING)
    tab = Tab()
    with measure("Open Examples, with the libraries to load"):
        tab.open("examples")
    _learn_from_examples(tab, inputs, measure)
    _survey(tab, inputs, measure)
    for page, parts in _LESSONS.items():
        for part in parts:
            with measure(f"{PAGES[page].title}: {part}"):
                tab.open(page, part=part, points=inputs.size.points)
    _compare(tab, measure)
    _mark_calls(tab, inputs, measure)
    with measure("Open Workspace"):
        tab.open("workspace")


def _learn_from_examples(tab: Tab, inputs: Inputs, measure: Meter) -> None:
    _labelled(tab.app.segmented_control, "From").set_value("Name a local folder")
    tab.draw()
    tab.fill("Path of a folder", inputs.examples)
    with measure("Import"):
        tab.click("Import")
    with measure("Open Train and check"):
        tab.open("train")
    with measure("Train"):
        _labelled(tab.app.button, "Train").click()
        tab.draw()
        own_workspace().jobs.get("train").wait()
    with measure("Evaluate"):
        tab.settle()
    tab.open("identify")
    with measure("Identify the clip"):
        tab.app.file_uploader[0].set_value(("clip.wav", inputs.clip.read_bytes(), "audio/wav"))
        tab.settle()


def _survey(tab: Tab, inputs: Inputs, measure: Meter) -> None:
    from archesong.workspace.reviews import open_survey, verdict_store
    from benchmarks.features.api import some_verdicts

    tab.open("scan")
    tab.fill("Folder", inputs.survey)
    with measure("Scan: try a sample"):
        tab.click("Try a sample")
    with measure("Scan"):
        tab.click("Scan")
    with measure("Review"):
        tab.open("review")
    # Answers come from the browser's component, so they are stored directly.
    (entry,) = own_workspace().scans.entries()
    verdicts = some_verdicts(open_survey(entry).events, inputs.size.verdicts)
    verdict_store(own_workspace()).add(verdicts)
    with measure("Review: redraw after an answer"):
        tab.settle()
    with measure("Results"):
        tab.open("results")


def _compare(tab: Tab, measure: Meter) -> None:
    with measure("Open Compare methods"):
        tab.open("compare")
    _labelled(tab.app.multiselect, "Methods").set_value(["aa-imk", "min-hash"])
    _labelled(tab.app.number_input, "Folds").set_value(1)
    _labelled(tab.app.number_input, "Training share").set_value(0.5)
    with measure("Compare two methods on one split"):
        tab.click("Run")


def _mark_calls(tab: Tab, inputs: Inputs, measure: Meter) -> None:
    from archesong.workspace.datasets import store_dataset
    from archesong.workspace.marks import unlabelled

    marked = unlabelled(inputs.survey).extended(inputs.marks)
    entry = store_dataset(own_workspace(), marked, "Marked")
    tab.app.session_state["current-datasets"] = entry.key
    for view in ("Mark calls", "Find similar", "Add background"):
        with measure(view):
            tab.app.session_state["view"] = view
            tab.open("examples", view=view)


def _labelled(widgets, label: str):
    return next(widget for widget in widgets if widget.label.startswith(label))
