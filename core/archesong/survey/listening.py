"""What a model hears in one block of a recording."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from archesong.arrays import Floats, Integers
from archesong.classifiers import Assessment, FusionClassifier
from archesong.classifiers.conv_codes import HashingClassifier
from archesong.datasets import Example
from archesong.errors import BadFileError
from archesong.labels import is_background
from archesong.model import Model
from archesong.sound.clip import Band, Clip
from archesong.sound.front_ends import FrontEnd, Views
from archesong.sound.front_ends.framed import FramedFrontEnd
from archesong.sound.segmentation.energy import Hearing
from archesong.sound.segmentation.phrases import (
    Phrase,
    calmest_part,
    cut_at,
    find_choruses,
    find_phrases,
    is_interrupted,
    only_within,
    phrase_context,
    two_turns,
    two_voices,
)
from archesong.survey.blocks import Block, ReusedRoom
from archesong.threads import limit_threads, single_threaded_blas

_FAINTEST_PHRASE = 0.3  # dB seconds
_FAINTEST_VOICE = 1.0
_CHORUS_SAMPLE = 2.0  # seconds
_FEWEST_MOMENTS, _CLEARLY = 4, 0.7
_VOTES_A_PHRASE = 24
# A few easy negatives make the softmax of one target too sharp for the sounds of a new place.
# Its near misses would then not even be candidates, and a review could not reject them.
_SHARPEST_FOR_ONE_TARGET = 4.0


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

    def probabilities(self, scores: Floats) -> Floats:
        """As the model's calibration gives them, but less sure of a single target."""
        calibration = self.model.calibration
        if len(self.targets) == 1 and isinstance(self.model.classifier, FusionClassifier):
            scores = scores * min(_SHARPEST_FOR_ONE_TARGET / calibration.sharpness_, 1)
        return calibration.probabilities(scores)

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
                    pieces += self._one_or_two(hearing, turn)
        for chorus in find_choruses(hearing):
            if block.start <= chorus.start < block.end:
                # It is steady, so a part stands for the whole; a passing call must not.
                part = calmest_part(hearing, chorus, min(self.length, _CHORUS_SAMPLE))
                disturbed = is_interrupted(hearing, part, self._front_end.margin)
                views = self._views(hearing, part, part.band if disturbed else None)
                pieces.append(self._assessed(chorus, views))
        return pieces

    def _one_or_two(self, hearing: Hearing, phrase: Phrase) -> list[Piece]:
        """A phrase as one piece, or as two where it makes more sense as two sounds."""
        voices = two_voices(hearing, phrase)
        if apart := self._if_different(hearing, voices):
            return apart
        views, classifier = self._views(hearing, phrase), self.model.classifier
        # For the papers' classifiers, each vector's evidence costs as much as the scan itself.
        if not isinstance(classifier, FusionClassifier):
            return [self._assessed(phrase, views)]
        assessment, parts = classifier.assess_with_parts(views)
        turns = [(turn, None) for turn in self._handover(hearing, phrase, views, parts)]
        return self._if_different(hearing, turns) or [_piece(phrase, assessment)]

    def _if_different(
        self, hearing: Hearing, parts: Sequence[tuple[Phrase, Band | None]]
    ) -> list[Piece]:
        """Two parts, each heard within its band, if they are given different classes."""
        if not _both_audible([part for part, _ in parts]):
            return []
        one, other = (
            self._assessed(part, self._views(hearing, part, only)) for part, only in parts
        )
        return [one, other] if one.scores.argmax() != other.scores.argmax() else []

    def _handover(
        self, hearing: Hearing, phrase: Phrase, views: Views, parts: Floats
    ) -> list[Phrase]:
        """A phrase in two, if its early moments speak clearly for another class than its late."""
        view = next(iter(views.values()))
        count = len(view.vectors)
        if count < 2 * _FEWEST_MOMENTS:
            return []
        weights = np.ones(count) if view.weights is None else view.weights
        running = np.cumsum(parts[:count] * (weights.sum() / weights)[:, None], axis=0)
        cuts = np.arange(_FEWEST_MOMENTS, count - _FEWEST_MOMENTS + 1)
        early, late = running[cuts - 1], running[-1] - running[cuts - 1]
        best = (early.max(axis=1) + late.max(axis=1)).argmax()
        cut = cuts[best]
        sides = np.array([early[best] / cut, late[best] / (count - cut)])
        chances = self.probabilities(sides)
        if chances[0].argmax() == chances[1].argmax() or chances.max(axis=1).min() < _CLEARLY:
            return []
        return cut_at(hearing, phrase, view.times[cut - 1 : cut + 1].mean())

    def _views(self, hearing: Hearing, phrase: Phrase, only: Band | None = None) -> Views:
        audio, front_end = hearing.clip, self._front_end
        example = Example(Path(), None, phrase.start, phrase.end)
        margin = min(front_end.reach, front_end.margin)
        clip = example.cut(audio.samples, audio.rate, audio.offset, margin)
        return front_end.transform(only_within(hearing, clip, only) if only else clip)

    def _assessed(self, phrase: Phrase, views: Views) -> Piece:
        # One at a time: in a batch, the rounding of a score would depend on its neighbours.
        return _piece(phrase, self.model.classifier.assess([views]))


def _piece(phrase: Phrase, assessment: Assessment) -> Piece:
    (scores,), (familiarity,) = assessment
    place = phrase.start, phrase.end, *phrase.band
    return Piece(*place, phrase.strength, float(familiarity), scores.astype(np.float32))


def _both_audible(parts: list[Phrase]) -> bool:
    return len(parts) == 2 and min(part.strength for part in parts) >= _FAINTEST_VOICE
