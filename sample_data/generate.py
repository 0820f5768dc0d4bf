"""Make the synthetic sample data: `python sample_data/generate.py [FOLDER]`."""

import sys
from pathlib import Path

import numpy as np
import soundfile

from archesong.datasets.formats import raven
from archesong.files import atomic_write
from archesong.samples import SAMPLE_CALLS, SAMPLE_CLIPS, SAMPLE_DATA, SAMPLE_SOUNDSCAPE
from archesong.sound.synthesis import VOICES, Scene, record, soundscape

RECORDINGS_A_VOICE = 8
NEW_CLIPS_A_VOICE = 2


def save(scene: Scene, path: Path) -> None:
    # Twelve bits keep the rounding far below the background, and make the files a third smaller.
    samples = np.round(scene.samples * 2047).astype(np.int16) * 16
    with atomic_write(path) as file:
        soundfile.write(file, samples, scene.rate, format="FLAC")


def generate(folder: Path) -> None:
    for index, (name, voice) in enumerate(VOICES.items()):
        for number in range(1, RECORDINGS_A_VOICE + NEW_CLIPS_A_VOICE + 1):
            random = np.random.default_rng([index, number])
            place = (
                Path(SAMPLE_CALLS.name, name) if number <= RECORDINGS_A_VOICE else SAMPLE_CLIPS.name
            )
            scene = record(voice, round(random.uniform(2.2, 3.8), 1), seed=random)
            save(scene, folder / place / f"{name}_{number:02}.flac")

    scene = soundscape(list(VOICES.values()), 60, background="wind", calls_per_minute=24)
    recording = folder / SAMPLE_SOUNDSCAPE.relative_to(SAMPLE_DATA)
    save(scene, recording)
    with atomic_write(recording.with_suffix(".Table.1.selections.txt")) as file:
        file.write(raven.text(scene.events).encode())


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if len(sys.argv) > 1 else SAMPLE_DATA)
