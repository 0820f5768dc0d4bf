"""Finding the calls in a recording."""

from archesong.sound.segmentation.energy import context_seconds, find_calls
from archesong.sound.segmentation.renyi import RenyiSegmenter

__all__ = ["RenyiSegmenter", "context_seconds", "find_calls"]
