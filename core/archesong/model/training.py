"""From a dataset to a model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from archesong.classifiers import FusionClassifier, SetClassifier
from archesong.datasets import Dataset, Example, Skipped, load_dataset, split_units
from archesong.errors import ArchesongError, BadFileError
from archesong.labels import is_background
from archesong.model.calibration import Calibration
from archesong.model.methods import method_named
from archesong.model.model import Model
from archesong.model.sounds import Description, SoundStore
from archesong.model.sources import AtomSources
from archesong.progress import Progress, silent, stage
from archesong.sharing import shared_stage
from archesong.sound.clip import Clip
from archesong.sound.front_ends import FrontEnd
from archesong.sound.synthesis.nuisances import nuisances
from archesong.threads import map_threads, single_threaded_blas

# What the front end sees to choose its band.
_SAMPLED_A_CLASS, _SAMPLED_IN_ALL = 8, 96
_SAMPLED_VALUES = 100_000_000

_MOST_NAMED_FILES = 5


def train(
    dataset: Dataset | str | PathLike[str],
    method: str = "auto",
    *,
    front_end: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    progress: Progress = silent,
    store: SoundStore | None = None,
) -> Model:
    """Learn the labelled examples of `dataset`.

    Parameters
    ----------
    dataset : a `Dataset`, or a path that `load_dataset` takes
    method : a name in `METHODS`
    front_end : a name in `FRONT_ENDS`, instead of the method's own
    settings : values for any of `METHODS[method].settings(front_end)`
    seed : the same seed gives the same model
    store : shares decoded audio and vectors between several trainings

    Examples that cannot be read are left out, and listed in the model's `skipped`.
    """
    parts = method_named(method).build(front_end, settings, seed)
    if not isinstance(dataset, Dataset):
        dataset = load_dataset(Path(dataset))
    return _fitted(method, parts, dataset, int(seed), progress, store or SoundStore())


def train_like(
    model: Model, dataset: Dataset, progress: Progress = silent, store: SoundStore | None = None
) -> Model:
    """A new model with the method, settings and seed of `model`.

    It hears the same band, unless `dataset` has a new class, which may lie outside it.
    """
    from sklearn.base import clone  # only training needs it

    new = [name for name in set(dataset.classes) - set(model.classes) if not is_background(name)]
    front_end = clone(model.front_end) if new else model.front_end
    parts = front_end, clone(model.classifier), clone(model.calibration)
    return _fitted(model.method, parts, dataset, model.seed, progress, store or SoundStore())


def _fitted(
    method: str,
    parts: tuple[FrontEnd, SetClassifier, Calibration],
    dataset: Dataset,
    seed: int,
    progress: Progress,
    store: SoundStore,
) -> Model:
    front, classifier, calibration = parts
    labelled = dataset.labelled.examples
    require_two_classes(labelled, dataset.skipped)

    with single_threaded_blas:
        if not hasattr(front, "band_"):
            front = fit_front_end(front, labelled, store, stage(progress, 0, 0.1))
        described = store.describe(front, labelled, stage(progress, 0.1, 0.3))
        examples, views, skipped = [], [], list(dataset.skipped)
        for example, each in zip(labelled, described, strict=True):
            if isinstance(each, Description):
                examples.append(example)
                views.append(each.views)
            else:
                skipped.append(Skipped(str(example.file), each.cause))
        require_two_classes(examples, skipped)

        labels, groups = np.array([example.label for example in examples]), split_units(examples)
        fitting = stage(progress, 0.3, 0.85)
        if isinstance(classifier, FusionClassifier):
            noise = map_threads(front.transform, nuisances(front.rate_, seed))
            classifier.fit(views, labels, groups, fitting, noise)
        else:
            classifier.fit(views, labels, groups, fitting)
        checking = stage(progress, 0.85, 0.97, "Checking on held-out recordings")
        targets = np.searchsorted(classifier.classes_, labels)
        stand_out = np.array([d.stands_out for d in described if isinstance(d, Description)])
        held_out = classifier.held_out(views, labels, groups, checking)
        calibration.fit(classifier, held_out, targets, stand_out)
        sources = None
        if not method_named(method).comparison_only:
            sources = AtomSources().fit(classifier.atom_origins_, examples, views, front, store)
    progress(1, "Trained")
    counts = np.bincount(targets).tolist()
    seconds = np.array([d.end - d.start for d in described if isinstance(d, Description)])
    return Model(
        method,
        front,
        classifier,
        calibration,
        sources,
        seed,
        dataset.id,
        counts,
        [float(np.median(seconds[targets == target])) for target in range(len(counts))],
        tuple(skipped),
    )


@shared_stage
def fit_front_end(
    front_end: FrontEnd, examples: Sequence[Example], store: SoundStore, progress: Progress
) -> FrontEnd:
    """Fit a front end on a few examples of each class."""
    by_class = defaultdict(list)
    for example in examples:
        by_class[example.label].append(example)
    most = max(_SAMPLED_A_CLASS, _SAMPLED_IN_ALL // len(by_class))
    sample = [example for own in by_class.values() for example in own[:: -(-len(own) // most)]]
    length = _SAMPLED_VALUES // len(sample)
    clips = store.map(lambda clip: loudest_part(clip, length), sample, front_end.margin, progress)
    read = [
        (clip, str(e.label))
        for e, clip in zip(sample, clips, strict=True)
        if isinstance(clip, Clip)
    ]
    if not read:
        errors = [error for error in clips if isinstance(error, BadFileError)]
        require_two_classes([], [Skipped(str(error.file), error.cause) for error in errors])
    return front_end.fit(*zip(*read, strict=True))


def loudest_part(clip: Clip, length: int) -> Clip:
    """At most `length` samples of a clip, around its loudest moment."""
    if len(clip.samples) <= length:
        return clip
    # The difference of neighbouring samples leaves out wind and rumble.
    peak = round((clip.start - clip.offset) * clip.rate) + np.abs(np.diff(clip.sound)).argmax()
    first = int(np.clip(peak - length // 2, 0, len(clip.samples) - length))
    offset = clip.offset + first / clip.rate
    start, end = max(clip.start, offset), min(clip.end, offset + length / clip.rate)
    samples = clip.samples[first : first + length].copy()
    return replace(clip, samples=samples, offset=offset, start=start, end=end)


def require_two_classes(examples: Sequence[Example], skipped: Sequence[Skipped]) -> None:
    """Raise, with what was skipped, unless there is something to tell apart."""
    classes = {example.label for example in examples}
    if len(classes) >= 2:
        return
    found = f"only one, {classes.pop()!r}" if classes else "none"
    lines = [
        f"Training needs usable examples of at least two classes, and there is {found}. "
        "To find a single sound, add a class named 'background' with everything else.",
        *(f"Skipped {each.file}: {each.cause}" for each in skipped[:_MOST_NAMED_FILES]),
    ]
    if len(skipped) > _MOST_NAMED_FILES:
        lines.append(f"Skipped {len(skipped) - _MOST_NAMED_FILES} more.")
    raise ArchesongError("\n".join(lines))
