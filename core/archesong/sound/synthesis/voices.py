"""How an animal makes its sound: a pitched source, shaped by a resonance and cut into pulses."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from archesong.arrays import Floats

_QUIETEST_PARTIAL = 0.01


@dataclass(frozen=True)
class Note:
    """One kind of syllable, and how it is repeated.

    Attributes
    ----------
    pitch : the fundamental, in Hz, at evenly spaced moments of the note
    seconds, gap : the length of the note and of the pause after it
    repeats : how many times it is sung
    drift : the pitch of the last repeat over that of the first
    resonance : the frequency, in Hz, that the throat favours; the fundamental if `None`
    richness : the resonance's width in octaves. A wider one lets more harmonics through.
    vibrato : the rate in Hz and the relative depth of a wobble in pitch
    pulse_rate : pulses a second within the note, or 0 for an unbroken note
    roughness : the relative size of fast, random changes in pitch; hoarse from about 0.02
    attack : the share of the note over which it swells
    """

    pitch: tuple[float, ...]
    seconds: float
    gap: float = 0.08
    repeats: int = 1
    drift: float = 1.0
    resonance: float | None = None
    richness: float = 0.36
    vibrato: tuple[float, float] = (0.0, 0.0)
    pulse_rate: float = 0.0
    roughness: float = 0.003
    attack: float = 0.3

    def scaled(self, pitch: float, tempo: float) -> "Note":
        """The note `pitch` times as high and `tempo` times as fast."""
        return replace(
            self,
            pitch=tuple(point * pitch for point in self.pitch),
            resonance=self.resonance and self.resonance * pitch,
            seconds=self.seconds / tempo,
            gap=self.gap / tempo,
            vibrato=(self.vibrato[0] * tempo, self.vibrato[1]),
            pulse_rate=self.pulse_rate * tempo,
        )


@dataclass(frozen=True)
class Voice:
    """An invented species. `variation` is the relative spread between its individuals."""

    name: str
    notes: tuple[Note, ...]
    description: str = ""
    variation: float = 0.08

    def scaled(self, pitch: float = 1.0, tempo: float = 1.0) -> "Voice":
        """The voice moved in pitch and speed: `scaled(12, 4)` makes a bat of a bird."""
        return replace(self, notes=tuple(note.scaled(pitch, tempo) for note in self.notes))

    def individual(self, random: Generator) -> "Voice":
        """One animal of this species, with a pitch, a pace and an accent of its own."""

        def factor(spread: float) -> float:
            return float(np.exp(spread * self.variation * random.uniform(-1.7, 1.7)))

        notes = tuple(
            replace(
                note,
                pitch=tuple(point * factor(0.3) for point in note.pitch),
                seconds=note.seconds * factor(1),
                gap=note.gap * factor(1.5),
                repeats=max(1, round(note.repeats * factor(2))),
                richness=note.richness * factor(1),
            )
            for note in self.notes
        )
        return replace(self, notes=notes).scaled(factor(1), factor(1.5))

    def sing(self, rate: int, random: Generator) -> Floats:
        """One call, close to the animal. No two are quite alike."""
        pieces = []
        for note in self.notes:
            for repeat in range(note.repeats):
                along = repeat / max(note.repeats - 1, 1)
                pitch = note.drift ** (along - 0.5) * random.normal(1, 0.008)
                sung = note.scaled(pitch, random.normal(1, 0.03))
                # A series starts softly, and swells.
                loudness = random.uniform(0.75, 1) * (
                    1 - 0.5 * (1 - along) ** 3 * (note.repeats > 2)
                )
                pause = np.zeros(round(sung.gap * rate), np.float32)
                pieces += [loudness * _render(sung, rate, random), pause]
        return np.concatenate(pieces[:-1])


def wander(length: int, turns: float, random: Generator) -> Floats:
    """A random curve of about unit spread that changes direction about `turns` times."""
    knots = random.standard_normal(int(turns) + 2)
    places = np.linspace(0, turns, length)
    return np.interp(places, np.arange(len(knots)), knots).astype(np.float32)


def _render(note: Note, rate: int, random: Generator) -> Floats:
    length = max(round(note.seconds * rate), 2)
    along = np.linspace(0, 1, length, dtype=np.float32)
    pitch = _contour(note, along, random)
    phase = (2 * np.pi * (np.cumsum(pitch, dtype=np.float64) / rate % 1)).astype(np.float32)
    octaves = np.log2(pitch / note.resonance) if note.resonance else np.zeros(1, np.float32)
    sound = np.zeros(length, np.float32)
    for harmonic in range(1, int(rate / 2 / pitch.min()) + 1):
        above_resonance = octaves + np.float32(np.log2(harmonic))
        gain = np.exp(-0.5 * (above_resonance / note.richness) ** 2)
        if gain.max() > _QUIETEST_PARTIAL:
            # A partial fades out below half the sample rate, where it would alias.
            audible = np.clip((0.5 - harmonic * pitch / rate) * 50, 0, 1)
            shift = random.uniform(0, 1.5)
            sound += random.uniform(0.6, 1) * gain * audible * np.sin(harmonic * phase + shift)
        elif above_resonance.min() > 0:
            break
    sound *= _envelope(note, along, random)
    return sound / max(float(sound.std()), 1e-6)


def _contour(note: Note, along: Floats, random: Generator) -> Floats:
    # The polynomial through the points, so that the pitch glides without corners.
    points = np.linspace(0, 1, len(note.pitch))
    curve = np.linalg.solve(np.vander(points), np.log(note.pitch)).astype(np.float32)
    wobble_rate, depth = note.vibrato
    cycles = note.seconds * note.pitch[0]
    return np.exp(
        np.polyval(curve, along)
        + depth * np.sin(2 * np.pi * wobble_rate * note.seconds * along)
        + 0.006 * wander(len(along), 5, random)
        + note.roughness * wander(len(along), cycles / 3, random)
    )


def _envelope(note: Note, along: Floats, random: Generator) -> Floats:
    swell = np.minimum(along / note.attack, (1 - along) / (1 - note.attack))
    envelope = np.sin(np.pi / 2 * np.minimum(1.5 * swell, 1)) ** 2
    envelope *= np.exp(0.2 * wander(len(along), 7, random))
    if note.pulse_rate:
        # Each pulse is struck, and rings away.
        within = (note.pulse_rate * note.seconds * along) % 1
        envelope *= np.sin(np.pi * np.sqrt(within)) ** 4
    return envelope
