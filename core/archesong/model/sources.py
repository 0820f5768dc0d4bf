"""Where each atom came from, with a short excerpt to play."""

from collections import defaultdict
from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np

from archesong.arrays import Floats, Integers
from archesong.datasets import Example
from archesong.errors import BadFileError
from archesong.model.sounds import SoundStore
from archesong.parts import Layout, Part
from archesong.sound.band import RATES
from archesong.sound.clip import Clip
from archesong.sound.decoding import resample
from archesong.sound.front_ends import FrontEnd, Views
from archesong.sound.spectra import at_unit_peak

_SHORTEST_EXCERPT_SAMPLES = 12_000  # half a second of birdsong; bats are played slowed down


class Source(NamedTuple):
    """The training sound that weighs most in an atom."""

    name: str
    """The recording's file name. Its folder is not stored, because models get passed around."""
    start: float
    end: float
    excerpt: Clip | None
    """The sound and a little around it, unless the model was saved without excerpts."""


def vector_spans(views: Views) -> Floats:
    """Shape (vectors, 2): the start and end of every vector, counted through the views in order."""
    return np.vstack(
        [view.times[:, None] + view.span * np.array([-0.5, 0.5]) for view in views.values()]
    )


class AtomSources(Part):
    """The `Source` of every atom of a classifier."""

    layouts: ClassVar[dict[str, Layout]] = {
        "names_": Layout("U", ("atoms",)),
        "spans_": Layout("f", ("atoms", 2)),
        "offsets_": Layout("f", ("atoms",)),
        "bounds_": Layout("i", ("atoms", 2)),
        "audio_": Layout("i", ("samples",)),
    }
    stored: ClassVar[tuple[str, ...]] = (*layouts, "rate_")

    def fit(
        self,
        origins: Integers,
        examples: Sequence[Example],
        views: Sequence[Views],
        front_end: FrontEnd,
        store: SoundStore,
    ) -> Self:
        """Look up `origins` (atoms, 2), which index the training examples and their vectors."""
        atoms_of = defaultdict(list)
        for atom, example in enumerate(origins[:, 0].tolist()):
            atoms_of[example].append(atom)
        self.names_ = np.array([examples[example].file.name for example in origins[:, 0]])
        self.rate_ = front_end.rate_
        self.spans_ = np.zeros((len(origins), 2))
        self.offsets_ = np.zeros(len(origins))
        self.bounds_ = np.zeros((len(origins), 2), np.int64)

        used = [examples[example] for example in atoms_of]
        pieces: list[Integers] = [np.zeros(0, np.int8)]
        length = 0
        for (example, atoms), read in zip(
            atoms_of.items(), store.map(self._packed, used, front_end.margin), strict=True
        ):
            self.spans_[atoms] = vector_spans(views[example])[origins[atoms, 1]]
            if isinstance(read, BadFileError):
                continue
            audio, offset = read
            wanted = self._excerpt_bounds(self.spans_[atoms] - offset, len(audio))
            # Atoms of one call overlap, so only the union of their excerpts is kept.
            kept = np.zeros(len(audio), bool)
            for first, last in wanted:
                kept[first:last] = True
            self.bounds_[atoms] = length + np.searchsorted(np.flatnonzero(kept), wanted)
            self.offsets_[atoms] = offset + wanted[:, 0] / self.rate_
            pieces.append(audio[kept])
            length += len(pieces[-1])
        self.spans_ = np.maximum(self.spans_, 0)
        self.audio_ = np.concatenate(pieces)
        return self

    def restored(self) -> None:
        if self.rate_ not in RATES:
            raise ValueError("its excerpts have an impossible rate")

    def __len__(self) -> int:
        return len(self.names_)

    def __getitem__(self, atom: int) -> Source:
        start, end = self.spans_[atom].tolist()
        levels = self.audio_[slice(*self.bounds_[atom])] / np.float32(127)
        excerpt = Clip(levels**3, self.rate_, float(self.offsets_[atom]), start, end, marked=True)
        return Source(str(self.names_[atom]), start, end, excerpt if len(levels) else None)

    def anonymous(self) -> "AtomSources":
        """A copy without the audio and the file names."""
        copy = AtomSources()
        vars(copy).update(vars(self), audio_=self.audio_[:0], names_=np.full(len(self.names_), ""))
        return copy

    def _packed(self, clip: Clip) -> tuple[Integers, float]:
        """Eight bits a sample, on a cube-root scale that keeps faint sounds audible."""
        samples = at_unit_peak(resample(clip.samples, clip.rate, self.rate_))
        return np.round(127 * np.cbrt(samples)).astype(np.int8), clip.offset

    def _excerpt_bounds(self, spans: Floats, length: int) -> Integers:
        first, last = (spans * self.rate_).T
        room = np.maximum(_SHORTEST_EXCERPT_SAMPLES - (last - first), 0) / 2
        return np.clip(np.column_stack([first - room, last + room]), 0, length).astype(np.int64)
