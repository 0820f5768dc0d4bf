"""Front ends: each turns a clip into one or more named sets of vectors."""

from archesong.sound.front_ends.base import FrontEnd, View, Views
from archesong.sound.front_ends.embedding import EmbeddingFrontEnd
from archesong.sound.front_ends.mfcc import MfccFrontEnd, WarpedMfccFrontEnd
from archesong.sound.front_ends.modulation import ModulationFrontEnd
from archesong.sound.front_ends.super_frames import SuperFrameFrontEnd

__all__ = [
    "EmbeddingFrontEnd",
    "FrontEnd",
    "MfccFrontEnd",
    "ModulationFrontEnd",
    "SuperFrameFrontEnd",
    "View",
    "Views",
    "WarpedMfccFrontEnd",
]
