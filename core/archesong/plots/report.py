"""An evaluation as one HTML file, which opens without a network."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from html import escape
from typing import Any, NamedTuple

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from archesong.evaluation import Evaluation, Outcome, tables, words
from archesong.evaluation.exports import answers_csv, report_csv, report_json
from archesong.plots.comparison import curves_figure, differences_figure, folds_figure
from archesong.plots.evaluation import confusion_figure, precision_recall_figure, roc_figure

_MOST_SUSPECTS = 50

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1D2830; max-width: 1080px;
       margin: 2.5rem auto; padding: 0 1.2rem; overflow-wrap: anywhere }
h1 { font-size: 1.8rem; margin: 0 } h2 { font-size: 1.3rem; margin: 2.2rem 0 .4rem }
h3 { font-size: 1.05rem; margin: 1.6rem 0 .4rem } p { margin: .5rem 0 }
.quiet { color: #5B6770; font-size: .93em } .lead { font-size: 1.15rem; margin-top: 1.2rem }
.caution { background: #FFF7E0; border-left: 4px solid #E69F00; padding: .5rem .8rem }
table { border-collapse: collapse; width: 100%; margin: .8rem 0; font-size: .93em;
        font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .3rem 1rem .3rem 0; border-bottom: 1px solid #E4E9EB;
         overflow-wrap: normal; vertical-align: top }
th { color: #5B6770; font-weight: 600 }
[data-figure] { overflow-x: auto }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(380px, 1fr)); gap: 1rem }
details { border-top: 1px solid #D8DFE2; padding: .6rem 0 }
summary { cursor: pointer; font-weight: 600 }
"""

# Figures are drawn when their section opens: a closed one has no width to fit.
_SCRIPT = """
const draw = () => document.querySelectorAll('[data-figure]').forEach(place => {
  if (place.closest('details:not([open])') || place.hasChildNodes()) return;
  const figure = JSON.parse(place.dataset.figure);
  Plotly.newPlot(place, figure.data, figure.layout, {displayModeBar: false, responsive: true});
});
document.addEventListener('toggle', draw, true);
draw();
"""

_GRID = {"gridcolor": "#E4E9EB"}


def report_html(evaluation: Evaluation) -> str:
    """The whole report, with its figures, settings, seed and versions."""
    title = escape(f"Evaluation of {evaluation.plan.dataset.name or 'a dataset'}")
    body = "\n".join([*_overview(evaluation), *_methods(evaluation), *_provenance(evaluation)])
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{_STYLE}</style></head>\n<body><h1>{title}</h1>\n{body}\n"
        f"<script>{get_plotlyjs()}</script><script>{_SCRIPT}</script></body></html>\n"
    )


class ReportFile(NamedTuple):
    title: str
    media_type: str
    write: Callable[[Evaluation], str]


REPORT_FILES = {
    "report.html": ReportFile("Web page (HTML)", "text/html", report_html),
    "report.csv": ReportFile("Figures (CSV)", "text/csv", report_csv),
    "report.json": ReportFile("Figures (JSON)", "application/json", report_json),
    "report-answers.csv": ReportFile("Every answer (CSV)", "text/csv", answers_csv),
}


def report_bytes(evaluation: Evaluation, name: str) -> bytes:
    """The content of one of `REPORT_FILES`."""
    # Without the mark, Excel reads a CSV in the computer's old code page.
    encoding = "utf-8-sig" if name.endswith(".csv") else "utf-8"
    return REPORT_FILES[name].write(evaluation).encode(encoding, "backslashreplace")


def _overview(evaluation: Evaluation) -> Iterator[str]:
    several = len(evaluation.methods) > 1
    yield _paragraph(words.how_split(evaluation.plan), "quiet")
    yield _paragraph(words.conclusion(evaluation), "lead")
    yield from (_paragraph(caution, "caution") for caution in words.cautions(evaluation))
    yield _table(tables.comparison_table(evaluation))
    yield _paragraph(words.READING_THE_TABLE, "quiet")
    if evaluation.varied:
        yield _figure(curves_figure(evaluation))
    elif several:
        yield _pair(folds_figure(evaluation), differences_figure(evaluation))
    elif evaluation.grouped:
        yield _figure(folds_figure(evaluation))
    yield "<h2>All metrics</h2>"
    yield _table(tables.metrics_table(evaluation))
    if evaluation.trials:
        yield "<h2>What the search tried</h2>"
        yield _table(tables.trials_table(evaluation))


def _methods(evaluation: Evaluation) -> Iterator[str]:
    yield "<h2>Class by class</h2>"
    for name, outcome in tables.ranked(evaluation, "accuracy").items():
        state = " open" if name == evaluation.best() else ""
        yield f"<details{state}><summary>{escape(outcome.candidate.title)}</summary>"
        yield from _one_method(outcome)
        settings = {"front end": outcome.candidate.front_end, **evaluation.settings[name]}
        yield "<h3>Settings</h3>" + _paragraph(_listed(settings), "quiet") + "</details>"


def _one_method(outcome: Outcome) -> Iterator[str]:
    yield _paragraph(f"{words.expectation(outcome)} {words.weak_spots(outcome)}")
    yield _table(tables.class_table(outcome))
    yield "<h3>Confusion matrix</h3>" + _figure(confusion_figure(outcome))
    yield "<h3>ROC and precision-recall curves</h3>"
    yield _pair(roc_figure(outcome), precision_recall_figure(outcome))
    if suspects := outcome.suspects:
        shown = f", the first {_MOST_SUSPECTS}" * (len(suspects) > _MOST_SUSPECTS)
        yield f"<h3>Probably mislabelled ({len(suspects):,}{shown})</h3>"
        yield _paragraph(words.SUSPECTS, "quiet")
        yield _table(tables.clips_table(outcome.plan, suspects[:_MOST_SUSPECTS]))


def _provenance(evaluation: Evaluation) -> Iterator[str]:
    plan = evaluation.plan
    size = f"{len(plan.targets):,} examples in {len(plan.classes):,} classes"
    facts = {
        "Dataset": f"{size}, id {evaluation.dataset_id}",
        "Protocol": _listed(asdict(plan.protocol)),
        "Seed": str(evaluation.seed),
        "Versions": ", ".join(f"{name} {number}" for name, number in evaluation.versions.items()),
    }
    yield "<h2>To repeat it</h2><table>"
    yield from (f"<tr><th>{name}</th><td>{escape(fact)}</td></tr>" for name, fact in facts.items())
    yield "</table>"
    if skipped := tables.skipped_table(plan):
        yield "<h2>Left out</h2>"
        yield _table(skipped)


def _listed(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items() if value is not None)


def _paragraph(text: str, style: str = "") -> str:
    return f'<p class="{style}">{escape(text)}</p>'


def _table(rows: tables.Table) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in rows[0])
    lines = ("".join(f"<td>{escape(cell)}</td>" for cell in row.values()) for row in rows)
    return f"<table><tr>{head}</tr>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _pair(left: go.Figure, right: go.Figure) -> str:
    return f'<div class="pair">{_figure(left)}{_figure(right)}</div>'


def _figure(figure: go.Figure) -> str:
    font = {"family": "system-ui, sans-serif", "color": "#1D2830"}
    figure.update_layout(template="none", font=font, xaxis=_GRID, yaxis=_GRID)
    return f'<div data-figure="{escape(figure.to_json())}"></div>'
