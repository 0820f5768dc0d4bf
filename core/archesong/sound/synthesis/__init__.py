"""A seeded synthesiser of bird and frog voices. None of them is a real species."""

from archesong.sound.synthesis.backgrounds import BACKGROUNDS, background_noise
from archesong.sound.synthesis.catalogue import VOICES, random_voices
from archesong.sound.synthesis.scenes import Event, Scene, record, soundscape
from archesong.sound.synthesis.voices import Note, Voice

__all__ = [
    "BACKGROUNDS",
    "VOICES",
    "Event",
    "Note",
    "Scene",
    "Voice",
    "background_noise",
    "random_voices",
    "record",
    "soundscape",
]
