"""The features as Python calls, in one process."""

from pathlib import Path

import pandas as pd

from archesong import evaluate, load_dataset, load_model, scan, train
from archesong.datasets import Example
from archesong.plots.report import report_html
from archesong.survey import exports, queues
from archesong.survey.checked import checked_list, with_answers
from archesong.survey.negatives import varied_background
from archesong.survey.nights import activity_by_hour, nights_csv, site_by_night
from archesong.survey.precision import precision_curve
from archesong.survey.retraining import retrain
from archesong.survey.similar import find_similar
from archesong.survey.verdicts import CONFIRMED, REJECTED, Verdict, VerdictStore
from archesong.workspace.marks import unlabelled
from benchmarks.features.inputs import Inputs
from benchmarks.features.measuring import Meter


def run(inputs: Inputs, folder: Path, measure: Meter) -> None:
    with measure("Import"):
        dataset = load_dataset(inputs.examples)
    with measure("Train"):
        train(dataset).save(folder / "model.archesong")
    with measure("Evaluate"):
        evaluation = evaluate(dataset)
    with measure("Report as a web page"):
        report_html(evaluation)
    with measure("Identify the clip"):
        model = load_model(folder / "model.archesong")
        model.identify(Example(inputs.clip))
    with measure("Classify the examples"):
        model.classify(inputs.examples)

    recordings, label = unlabelled(inputs.survey).examples, inputs.marks[0].label
    with measure("Find similar"):
        find_similar(inputs.marks, recordings)
    with measure("Add background"):
        varied_background(recordings, inputs.marks)
    with measure("Scan"):
        found = scan(model, inputs.survey, folder / "scan", zone="UTC")
    with measure("Review"):
        events, files = found.events(), found.files()
        queues.best_of_each_night(found.detections())
        queues.undetected_sample(files, found.detections(), label)
        store = VerdictStore(folder / "verdicts.sqlite")
        store.add(some_verdicts(events, inputs.size.verdicts))
        verdicts = store.about(files["file"])
        precision_curve(with_answers(events[events["label"] == label], verdicts))
    with measure("Results"):
        checked = checked_list(events, found.reaches(events), files, verdicts)
        site_by_night(files, checked, label)
        activity_by_hour(files, checked, label)
    with measure("Export tables"):
        exports.detections_csv(checked)
        nights_csv(files, checked, found.classes)
        exports.export_zip("raven", checked, files)
        exports.export_zip("audacity", checked, files)
    with measure("Export clips"):
        exports.export_zip("clips", checked, files)
    with measure("Retrain with the verdicts"):
        retrain(model, dataset, verdicts)


def some_verdicts(events: pd.DataFrame, count: int) -> list[Verdict]:
    """They follow the model's confidence: only their cost matters here."""
    return [
        Verdict(
            *(row.file, row.start, row.end, row.label),
            CONFIRMED if row.confidence > 0.5 else REJECTED,
            (row.low_hz, row.high_hz),
        )
        for row in queues.across_confidence(events).head(count).itertuples()
    ]
