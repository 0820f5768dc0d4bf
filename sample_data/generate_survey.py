"""Make the synthetic survey: `python sample_data/generate_survey.py [FOLDER]`.

Three recorders wake for ten seconds every two hours, on four nights. Frogs call around midnight
and birds at dusk and dawn. Two voices that the sample model has never heard give it something to
get wrong, and one recorder's battery dies before the last night.
"""

import sys
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import soundfile

from archesong.files import atomic_write
from archesong.samples import SAMPLE_SURVEY
from archesong.sound.synthesis import VOICES, Note, Scene, Voice, soundscape

SECONDS = 10
FIRST_EVENING = datetime(2026, 5, 1)
CALLS_A_MINUTE = {19: 6, 21: 9, 23: 18, 25: 15, 27: 4, 29: 15}
"""By the hour, counted on past midnight."""
BIRD_HOURS = (19, 29)

GATE = Voice(
    "gate",
    (Note((300, 340, 380), 0.5, resonance=1600, pulse_rate=26, roughness=0.01, attack=0.6),),
)
STRANGER = Voice("stranger", (Note((3600, 3900, 3100), 0.2, 0.12, repeats=3),))

CREAKING, RATTLING = VOICES["creaking frog"], VOICES["rattling frog"]
# The recorder, its background, and who calls there on each night.
SITES = {
    "Alder pond": ("AM01", "insects", [[CREAKING], [CREAKING], [CREAKING, RATTLING], [CREAKING]]),
    "Mill stream": ("AM02", "stream", [[RATTLING], [], [RATTLING, CREAKING], [CREAKING]]),
    "Open heath": ("AM03", "wind", [[], [GATE], []]),
}
BIRDS = [VOICES["wavy whistler"], VOICES["fast triller"], VOICES["nasal caller"], STRANGER]


def survey_scenes() -> dict[str, Scene]:
    """Each recording, with the truth about it, by its path in the survey."""
    scenes = {}
    for number, (site, (recorder, background, nights)) in enumerate(SITES.items()):
        for night, callers in enumerate(nights):
            for hour, calls in CALLS_A_MINUTE.items():
                began = FIRST_EVENING + timedelta(days=night, hours=hour)
                scenes[f"{site}/{recorder}_{began:%Y%m%d_%H%M%S}Z.ogg"] = soundscape(
                    BIRDS if hour in BIRD_HOURS else callers,
                    SECONDS,
                    seed=np.random.default_rng([number, night, hour]),
                    background=background,
                    calls_per_minute=calls,
                )
    return scenes


def generate(folder: Path) -> None:
    for name, scene in survey_scenes().items():
        with atomic_write(folder / name) as file:
            soundfile.write(file, scene.samples, scene.rate, format="OGG", compression_level=0.9)


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if len(sys.argv) > 1 else SAMPLE_SURVEY)
