"""BirdNET's results. Its CSV is a plain table; it also writes Raven's and Audacity's formats."""

import re

from archesong.datasets.formats.annotation import Annotation

_BOTH_NAMES = re.compile(r"[^,_]+(?:, |_)(.+)")


def common_name(label: str) -> str:
    """The name that its other formats give, out of `Turdus merula, Eurasian Blackbird`."""
    both = _BOTH_NAMES.fullmatch(label)
    return both[1] if both else label


def without_nocall(annotations: list[Annotation]) -> list[Annotation]:
    """Without the rows that only say that nothing was found."""
    return [annotation for annotation in annotations if annotation.label.casefold() != "nocall"]
