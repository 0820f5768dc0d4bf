"""Examples as clips and as vectors, remembered so that no stage runs twice."""

import threading
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Any, NamedTuple, TypeVar

import joblib

from archesong.datasets import Example, map_clips
from archesong.errors import BadFileError
from archesong.progress import Progress, silent, stage
from archesong.sound.clip import Clip
from archesong.sound.front_ends import EmbeddingFrontEnd, FrontEnd, ModulationFrontEnd, Views
from archesong.threads import map_threads

Result = TypeVar("Result")

_READING = "Reading the recordings"


class Description(NamedTuple):
    """All that a model needs of one clip."""

    views: Views
    start: float
    end: float
    stands_out: bool
    """False for silence and steady noise."""


def describe(front_end: FrontEnd, clip: Clip) -> Description:
    """One clip, through a fitted front end."""
    views = front_end.transform(clip)
    return Description(views, clip.start, clip.end, front_end.stands_out(clip, views))


class SoundStore:
    """Keeps decoded audio, up to a budget, and the vectors of every front end that it has seen.

    One training uses one store. An evaluation shares one between its folds and methods.
    """

    def __init__(self, audio_bytes: int = 400_000_000) -> None:
        self._room = audio_bytes
        self._lock = threading.Lock()
        self._clips: dict[tuple[Example, float], Clip] = {}
        self._descriptions: dict[str, dict[Example, Description | BadFileError]] = {}

    def map(
        self,
        function: Callable[[Clip], Result],
        examples: Sequence[Example],
        margin: float,
        progress: Progress = silent,
    ) -> list[Result | BadFileError]:
        """Like `map_clips`, but audio that is in the store is not decoded again."""
        kept = [example for example in examples if (example, margin) in self._clips]
        new = [example for example in examples if (example, margin) not in self._clips]
        split = len(kept) / max(len(examples), 1)
        clips = [self._clips[example, margin] for example in kept]
        found = map_threads(function, clips, stage(progress, 0, split), _READING)
        results: dict[Example, Any] = dict(zip(kept, found, strict=True))

        def with_clip(clip: Clip) -> tuple[Result, Clip | None]:
            return function(clip), clip if self._take_room(clip.samples.nbytes) else None

        outcomes = map_clips(with_clip, new, margin, stage(progress, split, 1))
        for example, outcome in zip(new, outcomes, strict=True):
            results[example], clip = (
                (outcome, None) if isinstance(outcome, BadFileError) else outcome
            )
            if clip is not None:
                self._clips[example, margin] = clip
        return [results[example] for example in examples]

    def describe(
        self, front_end: FrontEnd, examples: Sequence[Example], progress: Progress = silent
    ) -> list[Description | BadFileError]:
        """Each example through a fitted front end; two that fitted alike share their results."""
        if isinstance(front_end, ModulationFrontEnd) and front_end.embedding:
            return self._with_network(front_end, examples, progress)
        state = [getattr(front_end, name) for name in front_end.stored]
        key = joblib.hash((type(front_end).__name__, front_end.get_params(), state))
        return self._once(key, partial(describe, front_end), examples, front_end.margin, progress)

    def _with_network(
        self, front_end: ModulationFrontEnd, examples: Sequence[Example], progress: Progress
    ) -> list[Description | BadFileError]:
        """The network is slow and ignores the band, so folds that fit other bands share it."""

        def embed(clip: Clip) -> Description:
            views = EmbeddingFrontEnd.transform(front_end, clip)
            return Description(views, clip.start, clip.end, True)

        def joined(own: Any, embedded: Any) -> Description | BadFileError:
            errors = [each for each in (own, embedded) if isinstance(each, BadFileError)]
            return errors[0] if errors else own._replace(views=own.views | embedded.views)

        plain = copy(front_end).set_params(embedding=None)
        described = self.describe(plain, examples, stage(progress, 0, 0.1))
        key, rest = str(front_end.network_sha256_), stage(progress, 0.1, 1)
        return list(map(joined, described, self._once(key, embed, examples, plain.margin, rest)))

    def _once(
        self,
        key: str,
        function: Callable[[Clip], Description],
        examples: Sequence[Example],
        margin: float,
        progress: Progress,
    ) -> list[Description | BadFileError]:
        known = self._descriptions.setdefault(key, {})
        new = [example for example in dict.fromkeys(examples) if example not in known]
        found = self.map(function, new, margin, progress)
        known.update(zip(new, found, strict=True))
        return [known[example] for example in examples]

    def vector_bytes(self) -> int:
        """The memory that the vectors of all front ends take."""
        return sum(
            view.vectors.nbytes
            for known in self._descriptions.values()
            for each in known.values()
            if isinstance(each, Description)
            for view in each.views.values()
        )

    def forget_vectors(self) -> None:
        """Free that memory. The audio stays."""
        self._descriptions.clear()

    def _take_room(self, n_bytes: int) -> bool:
        with self._lock:
            fits = n_bytes <= self._room
            self._room -= n_bytes * fits
        return fits
