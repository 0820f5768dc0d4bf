"""Splits, metrics, comparisons and the papers' experiments."""

from archesong.evaluation.candidates import Candidate
from archesong.evaluation.evaluating import evaluate
from archesong.evaluation.experiments import PAPERS_METHOD, vary
from archesong.evaluation.exports import answers_csv, report, report_csv, report_json
from archesong.evaluation.metrics import METRICS, Interval
from archesong.evaluation.outcomes import Judged, Outcome
from archesong.evaluation.protocol import Protocol
from archesong.evaluation.results import Evaluation
from archesong.evaluation.searching import search

__all__ = [
    "METRICS",
    "PAPERS_METHOD",
    "Candidate",
    "Evaluation",
    "Interval",
    "Judged",
    "Outcome",
    "Protocol",
    "answers_csv",
    "evaluate",
    "report",
    "report_csv",
    "report_json",
    "search",
    "vary",
]
