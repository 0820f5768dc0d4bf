"""A part of a dataset that is small enough to play with, as frames that can be heard again."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from archesong.arrays import Floats
from archesong.datasets import Dataset, Example
from archesong.errors import ArchesongError
from archesong.lessons.labelled_sets import LabelledSets, evenly
from archesong.model.sounds import SoundStore
from archesong.model.training import fit_front_end, loudest_part
from archesong.progress import Progress, silent, stage
from archesong.sound.clip import Clip
from archesong.sound.front_ends import FrontEnd, MfccFrontEnd, View

MOST_CLASSES = 20
MOST_EXAMPLES = 200
MOST_EXAMPLES_A_CLASS = 20
MOST_FRAMES_AN_EXAMPLE = 120
LONGEST_SECONDS = 20

_COLOURS, _GROUP_SIZE = 10, 6


@dataclass(frozen=True, eq=False)
class SoundSample:
    """The frames of some examples. A frame is a row of `frames.vectors`."""

    dataset: Dataset
    """The whole of which this is a sample."""
    examples: tuple[Example, ...]
    front_end: FrontEnd
    frames: LabelledSets
    times: Floats
    """The centre of each frame, in seconds of its recording."""
    span: float
    """How many seconds a frame describes."""

    def example_of(self, frame: int) -> Example:
        return self.examples[self.frames.owners[frame]]

    def interval(self, frame: int) -> tuple[float, float]:
        """The seconds of its recording that a frame describes."""
        centre = float(self.times[frame])
        return max(centre - self.span / 2, 0.0), centre + self.span / 2

    def moment(self, frame: int) -> Example:
        """The stretch of its recording that a frame describes."""
        start, end = self.interval(frame)
        return replace(self.example_of(frame), start=start, end=end)

    def recording(self, number: int) -> Clip:
        """The stretch of an example that holds all of its frames, and a little around it."""
        rows = self.frames.rows(number)
        start, end = self.interval(rows[0])[0], self.interval(rows[-1])[1]
        return replace(self.examples[number], start=start, end=end).read(2 * self.span)

    def heard(self, number: int) -> Clip:
        """An example as the front end was given it."""
        return _shortened(self.examples[number].read(self.front_end.margin))

    @property
    def statement(self) -> str:
        """What part of the dataset this is, in words."""
        examples = _part(len(self.examples), len(self.dataset.labelled.examples))
        classes = _part(len(self.frames.classes), len(self.dataset.classes))
        return f"{examples} examples, from {classes} classes"


def _shortened(clip: Clip) -> Clip:
    return loudest_part(clip, LONGEST_SECONDS * clip.rate)


def _part(some: int, whole: int) -> str:
    return f"all {whole:,}" if some == whole else f"{some:,} of the {whole:,}"


def class_groups(dataset: Dataset) -> list[tuple[str, ...]]:
    """The classes in groups of about one size, each few enough to tell apart by colour."""
    n_groups = 1 if len(dataset.classes) <= _COLOURS else -(-len(dataset.classes) // _GROUP_SIZE)
    return [tuple(group.tolist()) for group in np.array_split(dataset.classes, n_groups)]


def sample_examples(dataset: Dataset, classes: Collection[str] = ()) -> Dataset:
    """Examples from all over each of `classes`, or else of the largest classes, class by class."""
    labelled = dataset.labelled
    labels = np.array([example.label for example in labelled.examples])
    wanted = labels[np.isin(labels, list(classes))] if classes else labels
    names, counts = np.unique(wanted, return_counts=True)
    if len(names) < 2:
        raise ArchesongError(
            "This lesson needs labelled examples of at least two classes. "
            "Add some, or choose another dataset."
        )
    largest = np.sort(names[np.argsort(-counts, kind="stable")[:MOST_CLASSES]])
    quota = min(MOST_EXAMPLES // len(largest), MOST_EXAMPLES_A_CLASS)
    return labelled.subset(
        index for name in largest for index in evenly(np.flatnonzero(labels == name), quota)
    )


def describe_examples(
    dataset: Dataset,
    examples: tuple[Example, ...],
    front_end: FrontEnd,
    store: SoundStore,
    progress: Progress = silent,
) -> SoundSample:
    """The examples through a fitted front end. Those that cannot be read are left out."""

    def first_view(clip: Clip) -> View:
        views = front_end.transform(_shortened(clip))
        view = next(iter(views.values()))
        kept = evenly(np.arange(len(view.times)), MOST_FRAMES_AN_EXAMPLE)
        return View(view.vectors[kept], view.times[kept], view.span)

    found = store.map(first_view, examples, front_end.margin, progress)
    read = [(e, view) for e, view in zip(examples, found, strict=True) if isinstance(view, View)]
    if len({example.label for example, _ in read}) < 2:
        raise ArchesongError("This lesson needs readable recordings of at least two classes.")
    kept, views = zip(*read, strict=True)
    frames = LabelledSets.stack([view.vectors for view in views], [e.label for e in kept])
    times = np.concatenate([view.times for view in views])
    return SoundSample(dataset, kept, front_end, frames, times, views[0].span)


def mfcc_sample(
    dataset: Dataset, classes: Collection[str] = (), progress: Progress = silent
) -> SoundSample:
    """A sample of a dataset as the standardised MFCC frames that AA-IMK and DAA-IMK compare."""
    examples, store = sample_examples(dataset, classes).examples, SoundStore()
    front_end = fit_front_end(MfccFrontEnd(), examples, store, stage(progress, 0, 0.5))
    sample = describe_examples(dataset, examples, front_end, store, stage(progress, 0.5, 1))
    return replace(sample, frames=sample.frames.standardised())
