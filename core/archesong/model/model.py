"""A trained model: a front end, a classifier and their calibration."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path

import numpy as np

from archesong.classifiers import SetClassifier
from archesong.datasets import Dataset, Example, Skipped, load_inputs
from archesong.errors import BadFileError, SettingError
from archesong.labels import UNKNOWN, is_background
from archesong.model.calibration import Calibration
from archesong.model.model_file import damage_reported, read_model_file, write_model_file
from archesong.model.predictions import Identification, Match, Prediction
from archesong.model.sounds import Description, SoundStore, describe
from archesong.model.sources import AtomSources, vector_spans
from archesong.progress import Progress, silent, stage
from archesong.sound.clip import Call, Clip
from archesong.sound.front_ends import FrontEnd
from archesong.sound.segmentation import find_calls
from archesong.threads import map_threads, single_threaded_blas, slices

Input = Example | str | PathLike[str]

_EXAMPLES_AT_ONCE = 512
_MOST_NAMED_CLASSES = 12
_PAUSE_WITHIN_A_CALL = 0.3  # seconds; shorter gaps lie between the notes of one song
_LONGEST_CALL = 4.0


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `train` and `load_model` return."""

    method: str
    front_end: FrontEnd
    classifier: SetClassifier
    calibration: Calibration
    sources: AtomSources | None
    seed: int
    dataset_id: str
    example_counts: list[int]
    """How many examples of each of `classes` it learnt from."""
    example_seconds: list[float]
    """How long the typical example of each lasted. A scan cuts recordings to suit."""
    skipped: tuple[Skipped, ...] = ()
    """What training could not use. It is not saved."""

    def __repr__(self) -> str:
        return f"<Model {self.method}: {', '.join(self.classes)}>"

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels that it knows, sorted."""
        return tuple(self.classifier.classes_.tolist())

    def classify(
        self,
        inputs: Input | Iterable[Input] | Dataset,
        progress: Progress = silent,
        store: SoundStore | None = None,
    ) -> list[Prediction]:
        """One answer for each example, recording or row of a table, in order.

        An input that cannot be read has its `error` filled and costs no other.
        """
        examples = _as_examples(inputs)
        answers: list[Prediction] = []
        for run in slices(len(examples), _EXAMPLES_AT_ONCE):
            report = stage(progress, run.start / len(examples), run.stop / len(examples))
            sounds = store or SoundStore(audio_bytes=0)
            described = sounds.describe(self.front_end, examples[run], stage(report, 0, 0.6))
            answers += self.decide(examples[run], described)
            report(1, "Classifying")
        return answers

    def decide(
        self, examples: Sequence[Example], described: Sequence[Description | BadFileError]
    ) -> list[Prediction]:
        """The answers for examples that have been through this model's front end."""
        scores, familiarity = self.classifier.assess(
            [each.views for each in described if isinstance(each, Description)]
        )
        assessed = zip(self.calibration.probabilities(scores).tolist(), familiarity, strict=True)
        return [
            self._answer(example, each, *next(assessed))
            if isinstance(each, Description)
            else Prediction(example, example.start, example.end, error=each.cause)
            for example, each in zip(examples, described, strict=True)
        ]

    def identify(self, example: Input) -> Identification:
        """The answer for one clip, and for each call in it. Raises if it cannot be read."""
        example = _as_example(example)
        clip = example.read(self.front_end.margin)
        calls = _whole_calls(find_calls(clip, self.front_end.band_))
        parts = [replace(example, start=call.start, end=call.end) for call in calls]
        margin = self.front_end.margin
        clips = [clip, *(part.cut(clip.samples, clip.rate, clip.offset, margin) for part in parts)]
        described = map_threads(lambda each: describe(self.front_end, each), clips)
        banded = [replace(part, band=call.band) for part, call in zip(parts, calls, strict=True)]
        overall, *answers = self.decide([example, *banded], described)
        return Identification(overall, answers)

    def explain(self, example: Input, label: str, n_moments: int = 3) -> list[Match]:
        """The separate moments that spoke most for `label`, each with the sound that it matched."""
        if label not in self.classes or self.sources is None:
            raise SettingError(f"this model has no atoms of a class {label!r}")
        target = self.classes.index(label)
        with single_threaded_blas:
            views = self.front_end.transform(_as_example(example).read(self.front_end.margin))
            parts, atoms = self.classifier.evidence(views)
        spans = np.maximum(vector_spans(views)[: len(parts)], 0)
        lead = np.maximum(parts[:, target] - parts.mean(axis=1), 0)
        total, matches = lead.sum(), list[Match]()
        while len(matches) < n_moments and lead.any():
            best = lead.argmax()
            start, end = spans[best].tolist()
            overlapping = (spans[:, 0] < end) & (spans[:, 1] > start)
            share = float(lead[overlapping].sum() / total)
            matches.append(Match(start, end, share, self.sources[atoms[best, target]]))
            lead[overlapping] = 0
        return sorted(matches, key=lambda match: -match.share)

    def save(self, path: str | PathLike[str], excerpts: bool = True) -> None:
        """Write the model file. Without `excerpts` it holds no training audio or file names."""
        if self.sources is None:
            raise SettingError(f"{self.method} is for comparison only, and cannot be saved")
        content = {each.name: getattr(self, each.name) for each in fields(self)}
        del content["skipped"]
        if not excerpts:
            content["sources"] = self.sources.anonymous()
        write_model_file(Path(path), {"classes": self.classes, **content})

    def _answer(
        self, example: Example, heard: Description, probabilities: list[float], familiarity: float
    ) -> Prediction:
        scores = dict(zip(self.classes, probabilities, strict=True))
        best = max(scores, key=scores.__getitem__)
        answer = Prediction(example, heard.start, heard.end, best, scores[best], scores)
        if is_background(best):
            return answer
        if not heard.stands_out and best not in self.calibration.quiet_classes_:
            low, high = self.front_end.band_
            cause = f"Nothing stands out from the background between {low:,.0f} and {high:,.0f} Hz."
        elif not self.calibration.is_familiar(familiarity):
            cause = "The sound is too unlike the training examples."
        else:
            return answer
        named, more = self.classes[:_MOST_NAMED_CLASSES], len(self.classes) - _MOST_NAMED_CLASSES
        known = ", ".join(named) + (f" and {more} more" if more > 0 else "")
        reason = f"{cause} This model knows only: {known}."
        return replace(answer, label=UNKNOWN, confidence=0.0, reason=reason)


def load_model(path: str | PathLike[str], embedding: str | PathLike[str] | None = None) -> Model:
    """Open a model file. Nothing in it is run, so it may come from anybody.

    `embedding` is where BirdNET's network lies now, if the model uses it and it has moved.
    """
    content = read_model_file(Path(path))
    with damage_reported(Path(path)):
        classes = content.pop("classes")
        model = Model(**content)
        lengths = {len(classes), len(model.example_counts), len(model.example_seconds)}
        if list(model.classes) != classes or len(lengths) > 1:
            raise ValueError("its classes do not agree")
        if not isinstance(model.method, str) or not isinstance(model.dataset_id, str):
            raise ValueError("it names no method or no dataset")
        if not all(0 < size < 1e9 for size in (*model.example_counts, *model.example_seconds)):
            raise ValueError("its numbers or lengths of examples are impossible")
        if embedding and getattr(model.front_end, "embedding", None):
            model.front_end.set_params(embedding=str(Path(embedding).resolve()))
        _try_out(model)
    return model


def _try_out(model: Model) -> None:
    """Parts that do not fit each other should fail on opening, not halfway through a survey."""
    rate = model.front_end.rate_
    noise = np.random.default_rng(0).standard_normal(2048, np.float32)
    described = describe(model.front_end, Clip.whole(noise, rate))
    (answer,) = model.decide([Example(Path())], [described])
    model.calibration.is_familiar(0.0)
    parts, atoms = model.classifier.evidence(described.views)
    if not np.isfinite([*answer.scores.values(), *parts.ravel()]).all():
        raise ValueError("it gives no scores")
    n_sources = len(model.sources) if isinstance(model.sources, AtomSources) else 0
    if atoms.shape[1] != len(model.classes) or n_sources != len(model.classifier.atom_origins_):
        raise ValueError("its atoms do not agree")


def _as_example(given: Input) -> Example:
    return given if isinstance(given, Example) else Example(Path(given))


def _as_examples(inputs: Input | Iterable[Input] | Dataset) -> list[Example]:
    if isinstance(inputs, Dataset):
        return list(inputs.examples)
    several = [inputs] if isinstance(inputs, Example | str | PathLike) else inputs
    return [
        example
        for given in several
        for example in ([given] if isinstance(given, Example) else load_inputs([Path(given)]))
    ]


def _whole_calls(notes: list[Call]) -> list[Call]:
    """Notes that follow each other closely, joined into the calls that a listener hears."""
    calls: list[Call] = []
    for note in sorted(notes, key=lambda note: note.start):
        last = calls[-1] if calls else None
        if (
            last
            and note.start - last.end < _PAUSE_WITHIN_A_CALL
            and note.end - last.start < _LONGEST_CALL
        ):
            edges = [*(last.band or ()), *(note.band or ())]
            band = (min(edges), max(edges)) if edges else None
            calls[-1] = Call(last.start, max(last.end, note.end), band)
        else:
            calls.append(note)
    return calls
