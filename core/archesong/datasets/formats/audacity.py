"""Audacity's label tracks: start, end and text, each perhaps followed by a line of frequencies."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from archesong.datasets.examples import tidy
from archesong.datasets.formats import birdnet
from archesong.datasets.formats.annotation import Annotation, Mark, RowError, band_of, check_times
from archesong.datasets.formats.cells import split_line, split_lines
from archesong.datasets.formats.numbers import Numbers
from archesong.datasets.formats.table import DELIMITERS, HEADER_LINES, Row
from archesong.labels import UNKNOWN
from archesong.spreadsheets import as_text_cell

_TIME = re.compile(r"\d[\d.,]*([eE][+-]?\d+)?")


def delimiter_of(lines: list[str]) -> str | None:
    """What separates the times, if these lines are labels at all."""
    for delimiter in DELIMITERS:
        rows = [split_line(line, delimiter) for line in lines[:HEADER_LINES] if line.strip()]
        rows = [row for row in rows if row[:1] != ["\\"]]
        timed = [row for row in rows if len(row) > 1 and all(map(_TIME.fullmatch, row[:2]))]
        # A log of measurements starts with two numbers too, but goes on.
        if timed and len(timed) >= len(rows) / 4 and not any(any(row[4:]) for row in timed):
            return delimiter
    return None


def read(path: Path, lines: list[str], delimiter: str) -> list[Annotation]:
    """One annotation a label."""
    rows = [Row(*line) for line in split_lines(path, lines, delimiter)]
    numbers = Numbers(
        (cell for row in rows for cell in row.cells[: 3 if row[0] == "\\" else 2]),
        "," if delimiter == ";" else ".",
    )
    annotations: list[Annotation] = []
    for row in rows:
        try:
            if row[0] != "\\":
                start, end = (
                    numbers.require(row[0], "the start"),
                    numbers.require(row[1], "the end"),
                )
                check_times(start, end)
                label = birdnet.common_name(row[2]) if _TIME.fullmatch(row[3]) else row[2]
                annotations.append(Annotation(start, end, label, line=row.line))
            elif annotations:
                band = band_of(*(numbers.read(row[bound], "a frequency") for bound in (1, 2)))
                annotations[-1] = replace(annotations[-1], band=band)
        except RowError as error:
            annotations.append(Annotation(line=row.line, fault=str(error)))
    return annotations


def text(marks: Iterable[Mark]) -> str:
    """A label track, for File > Import > Labels."""
    lines = []
    for mark in marks:
        label = as_text_cell(tidy(mark.label or UNKNOWN))
        lines.append(f"{mark.start:.6f}\t{mark.end:.6f}\t{label}\n")
        if mark.band:
            lines.append(f"\\\t{mark.band[0]:.6f}\t{mark.band[1]:.6f}\n")
    return "".join(lines)
