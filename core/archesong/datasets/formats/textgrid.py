"""Praat's TextGrids. A tier plays the part of a label column."""

from pathlib import Path

from archesong.datasets.formats.annotation import (
    Annotation,
    LabelColumnError,
    RowError,
    check_times,
)
from archesong.datasets.formats.table import LABEL_NAMES, key_of
from archesong.errors import BadFileError


def read(path: Path, tier_name: str | None) -> list[Annotation]:
    """One annotation for each interval or point with a text, in the named or the evident tier."""
    from praatio import textgrid

    try:
        grid = textgrid.openTextgrid(str(path), False, "silence", "rename")
    # praatio lets through whatever its parsing runs into.
    except Exception as error:
        raise BadFileError(path, "is not a TextGrid in Praat's text format") from error
    names = [tier.name for tier in grid.tiers if tier.entries]
    if not names:
        return []
    if tier_name is not None:
        chosen = [name for name in grid.tierNames if name.casefold() == tier_name.casefold()]
    else:
        chosen = [name for name in names if any(key_of(name) in rank for rank in LABEL_NAMES)]
    if len(chosen := chosen or (names if tier_name is None else [])) != 1:
        question = "has several tiers" if tier_name is None else f"has no tier {tier_name!r}"
        raise LabelColumnError(path, question, names)
    return [_annotation(*entry) for entry in grid.getTier(chosen[0]).entries]


def _annotation(start: float, *rest: float | str) -> Annotation:
    """An interval is (start, end, text), and a point (time, text)."""
    end = float(rest[0]) if len(rest) > 1 else start
    try:
        check_times(start, end)
    except RowError as error:
        return Annotation(fault=str(error))
    return Annotation(start, end, str(rest[-1]))
