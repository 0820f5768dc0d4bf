"""What a model hears in one block of a recording."""

from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from archesong.arrays import Floats, Integers
from archesong.classifiers.conv_codes import HashingClassifier
from archesong.datasets import Example
from archesong.errors import BadFileError
from archesong.labels import is_background
from archesong.model import Model
from archesong.sound.clip import Clip
from archesong.sound.front_ends import FrontEnd
from archesong.sound.front_ends.framed import FramedFrontEnd
from archesong.sound.segmentation.energy import Hearing
from archesong.sound.segmentation.phrases import (
    Phrase,
    find_choruses,
    find_phrases,
    only_within,
    phrase_context,
    two_turns,
    two_voices,
)
from archesong.survey.blocks import Block, ReusedRoom
from archesong.threads import limit_threads, single_threaded_blas

_FAINTEST_PHRASE = 0.3  # dB seconds
_FAINTEST_VOICE = 1.0
_VOTES_A_PHRASE = 24


class Piece(NamedTuple):
    """A phrase, and what the classifier made of it."""

    start: float
    end: float
    low_hz: float
    high_hz: float
    strength: float
    familiarity: float
    scores: Floats


class Outcome(NamedTuple):
    """What a block gave, or the `cause` for which it could not be read."""

    block: Block
    pieces: list[Piece]
    heard_until: float = 0.0
    """Where the audio ended, which in a file that was cut off is before its header says."""
    cause: str = ""


@dataclass(frozen=True)
class Listener:
    """Cuts recordings into phrases like a model's examples, and has the model assess them."""

    model: Model
    _room: ReusedRoom = field(default_factory=ReusedRoom, init=False, repr=False)

    @cached_property
    def targets(self) -> Integers:
        """Which of the model's classes are not background."""
        return np.flatnonzero([not is_background(label) for label in self.model.classes])

    @cached_property
    def example_seconds(self) -> float:
        """How long their examples typically were."""
        return max(float(np.median(np.take(self.model.example_seconds, self.targets))), 0.01)

    @cached_property
    def _front_end(self) -> FrontEnd:
        """Frames that vote are polled: a few dozen say what all of them would."""
        front_end = self.model.front_end
        votes = isinstance(self.model.classifier, HashingClassifier)
        if votes and isinstance(front_end, FramedFrontEnd):
            front_end = copy(front_end)
            front_end.max_frames = min(front_end.max_frames, _VOTES_A_PHRASE)
        return front_end

    @property
    def pause(self) -> float:
        """The longest silence within a phrase."""
        return min(self.example_seconds / 4, 0.3)

    @property
    def length(self) -> float:
        """The length into which a longer run of notes is cut."""
        return min(max(1.5 * self.example_seconds, 0.1), 3.0)

    @property
    def context(self) -> float:
        """How far from the start of a phrase the audio can bear on it."""
        return phrase_context(self.model.front_end.band_, self.length)

    def listen(self, block: Block) -> Outcome:
        """Scan one block, on one thread."""
        try:
            audio = block.read(self.context, self._room)
        except BadFileError as error:
            return Outcome(block, [], cause=error.cause)
        with single_threaded_blas, limit_threads(1):
            return Outcome(block, self._pieces(block, audio), audio.end if audio.sound.size else 0)

    def _pieces(self, block: Block, audio: Clip) -> list[Piece]:
        """The sounds that start in `block`, out of `audio`, which has `context` around it."""
        hearing = Hearing.of(audio, self.model.front_end.band_)
        pieces = []
        for phrase in find_phrases(hearing, self.pause, self.length):
            if block.start <= phrase.start < block.end and phrase.strength > _FAINTEST_PHRASE:
                turns = two_turns(hearing, phrase)
                for turn in turns if _both_audible(turns) else [phrase]:
                    pieces += self._voices(block, hearing, turn)
        for chorus in find_choruses(hearing):
            if block.start <= chorus.start < block.end:
                # It is steady, so a part stands for the whole.
                spare = max(chorus.end - chorus.start - self.length, 0) / 2
                part = replace(chorus, start=chorus.start + spare, end=chorus.end - spare)
                pieces.append(self._assessed(chorus, self._clip(block, audio, part)))
        return pieces

    def _voices(self, block: Block, hearing: Hearing, phrase: Phrase) -> list[Piece]:
        """A phrase as one piece, or as two where it makes more sense as two sounds."""
        audio = hearing.clip
        whole = self._assessed(phrase, self._clip(block, audio, phrase))
        voices = two_voices(hearing, phrase)
        if _both_audible([voice for voice, _ in voices]):
            apart = [
                self._assessed(voice, only_within(hearing, self._clip(block, audio, voice), side))
                for voice, side in voices
            ]
            lower, upper = apart
            differ = lower.scores.argmax() != upper.scores.argmax()
            if differ and max(lower.familiarity, upper.familiarity) > whole.familiarity:
                return apart
        return [whole]

    def _clip(self, block: Block, audio: Clip, phrase: Phrase) -> Clip:
        example = Example(block.file, None, phrase.start, phrase.end)
        return example.cut(audio.samples, audio.rate, audio.offset, self.model.front_end.margin)

    def _assessed(self, phrase: Phrase, clip: Clip) -> Piece:
        # One at a time: in a batch, the rounding of a score would depend on its neighbours.
        scores, familiarity = self.model.classifier.assess([self._front_end.transform(clip)])
        place = phrase.start, phrase.end, *phrase.band
        return Piece(*place, phrase.strength, float(familiarity[0]), scores[0].astype(np.float32))


def _both_audible(parts: list[Phrase]) -> bool:
    return len(parts) == 2 and min(part.strength for part in parts) >= _FAINTEST_VOICE
