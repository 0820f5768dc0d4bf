"""The labels that mean something to the engine."""

UNKNOWN = "unknown"
"""As an answer: none of the classes. On an example: not labelled."""


def is_background(label: str) -> bool:
    """Whether a class holds negatives, that is, whatever is not a target."""
    return label.strip().casefold() in ("background", "noise")
