"""Finding the calls in a recording."""

from archesong.sound.segmentation.energy import context_seconds, find_calls

__all__ = ["context_seconds", "find_calls"]
