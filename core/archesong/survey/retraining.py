"""Learning from a review: confirmed sounds become examples, and rejected ones background."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from archesong.datasets import Dataset, Example
from archesong.labels import is_background
from archesong.model import Model, SoundStore
from archesong.model.training import train_like
from archesong.progress import Progress, silent
from archesong.survey.verdicts import CONFIRMED, REJECTED, UNSURE, Verdict, latest, with_relabels

HEARD_SECONDS = 10.0
"""A review plays this much of a longer event, so no more of it is learnt."""


def background_label(dataset: Dataset) -> str:
    """The name under which a dataset keeps its negatives."""
    return next(filter(is_background, dataset.classes), "background")


def with_verdicts(
    dataset: Dataset, verdicts: Iterable[Verdict], sites: Mapping[str, str] | None = None
) -> Dataset:
    """`dataset` and the sounds that were reviewed, with the site of each file as their group.

    A rejected sound is background, unless a call was confirmed or marked at the same time, or the
    listener was unsure of one. Unsure sounds are left out, and so is a call that was confirmed
    without a band. A verdict overrules a marked example.
    """
    held = with_relabels(latest(list(verdicts)))
    background = background_label(dataset)
    one_target = sum(not is_background(label) for label in dataset.classes) == 1
    dataset = _without_overruled(dataset, held)
    known: dict[Path, list[Example]] = defaultdict(list)
    for example in dataset.labelled.examples:
        known[example.file].append(example)
    doubts: dict[Path, list[Verdict]] = defaultdict(list)
    for verdict in held:
        if is_in_doubt(verdict):
            doubts[Path(verdict.file)].append(verdict)

    added = []
    # Confirmed ones first, for the rejected ones to give way to.
    for verdict in sorted(held, key=lambda verdict: verdict.answer != CONFIRMED):
        if is_in_doubt(verdict):
            continue
        file, start = Path(verdict.file), verdict.start
        end = min(verdict.end, start + HEARD_SECONDS)
        there = [example.label for example in known[file] if verdict.overlap(*example.span())]
        if verdict.answer == CONFIRMED and verdict.label not in there:
            label = verdict.label
        elif verdict.answer == REJECTED and not there:
            # A stretch without one class may well hold another.
            vague = verdict.band is None and not one_target
            if vague or any(doubt.overlap(start, end) for doubt in doubts[file]):
                continue
            label = background
        else:
            continue
        example = Example(file, label, start, end, verdict.band)
        known[file].append(example)
        added.append(example)

    return with_sites(dataset.extended(added), sites or {})


def with_sites(dataset: Dataset, sites: Mapping[str, str]) -> Dataset:
    """Each example with the site of its file as its group, so that no check mixes a site.

    A single site would leave nothing to test on, and changes nothing.
    """
    site_of = {Path(file): site for file, site in sites.items()}
    used = {site_of[example.file] for example in dataset.examples if example.file in site_of}
    if len(used) < 2:
        return dataset
    examples = (replace(e, group=site_of.get(e.file, e.group)) for e in dataset.examples)
    return replace(dataset, examples=tuple(examples))


def retrain(
    model: Model,
    dataset: Dataset,
    verdicts: Iterable[Verdict],
    *,
    sites: Mapping[str, str] | None = None,
    progress: Progress = silent,
    store: SoundStore | None = None,
) -> Model:
    """A new model like `model`, from its `dataset` `with_verdicts`.

    It keeps the band, because the review says nothing of the sounds outside it.
    """
    return train_like(model, with_verdicts(dataset, verdicts, sites), progress, store)


def is_in_doubt(verdict: Verdict) -> bool:
    """Whether it teaches nothing.

    A call somewhere in a stretch that a scan missed is faint, so louder sounds would be learnt.
    """
    return verdict.answer == UNSURE or (verdict.answer == CONFIRMED and verdict.band is None)


def _without_overruled(dataset: Dataset, verdicts: Iterable[Verdict]) -> Dataset:
    """Without calls that were rejected since, and background in which a call was confirmed."""
    by_file: dict[Path, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        by_file[Path(verdict.file)].append(verdict)

    def overrules(verdict: Verdict, example: Example) -> bool:
        start, end = example.span()
        if not verdict.reaches(example.band):
            return False
        if verdict.answer == CONFIRMED:
            is_call = not is_background(verdict.label)
            return (
                is_call and is_background(example.label or "") and verdict.overlap(start, end) > 0
            )
        rejected = verdict.answer == REJECTED and verdict.label == example.label
        return rejected and verdict.overlap(start, end) >= (end - start) / 2

    return dataset.subset(
        index
        for index, example in enumerate(dataset.examples)
        if not (example.marked and any(overrules(v, example) for v in by_file[example.file]))
    )
