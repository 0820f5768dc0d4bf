"""Models in a workspace. Each entry holds one model file and the facts of its training."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from archesong.errors import BadFileError
from archesong.files import atomic_write
from archesong.model import MODEL_SUFFIX, Model, load_model, train
from archesong.model.model_file import read_model_file
from archesong.model.training import train_like
from archesong.progress import Progress, silent, stage
from archesong.workspace.datasets import dataset_to_learn, open_dataset
from archesong.workspace.networks import network_with
from archesong.workspace.shelf import ENTRY_TO_WORKSPACE, MAX_NAME_LENGTH, Entry, checked_name
from archesong.workspace.uploads import Upload, check_limits, shown_name
from archesong.workspace.workspace import SAMPLE_DATASET, Workspace

MODEL_FILE = f"model{MODEL_SUFFIX}"

_training_the_sample = threading.Lock()


def open_model(entry: Entry, progress: Progress = silent) -> Model:
    """The model of an entry. The sample model is trained on first use: open it in a job."""
    file = entry.folder / MODEL_FILE
    if not entry.read_only:
        return _read_once(file, entry.name)
    progress(0.0, "Loading the sample model")
    with _training_the_sample:
        with suppress(BadFileError):
            return _read_once(file, entry.name)
        training = stage(progress, 0, 1, "Training the sample model, once")
        train(open_dataset(SAMPLE_DATASET), progress=training).save(file)
        return _read_once(file, entry.name)


def read_model(entry: Entry) -> Model:
    """The model file in an entry's folder, read anew."""
    return _read(entry.folder / MODEL_FILE, entry.name)


def training_options(entry: Entry) -> dict[str, Any]:
    """The keywords of `train` that made a model, with BirdNET's network where that lies today."""
    options = dict(entry.facts.get("options", {}))
    if (options.get("settings") or {}).get("embedding"):
        network = open_model(entry).front_end.get_params()["embedding"]
        options["settings"] = {**options["settings"], "embedding": network}
    return options


def train_model(
    workspace: Workspace,
    dataset_entry: Entry,
    name: str,
    *,
    options: Mapping[str, Any] | None = None,
    like: Entry | None = None,
    progress: Progress = silent,
) -> Entry:
    """Train on a dataset and keep the model.

    `options` are the keywords of `train`. Or else `like` is a model to follow, as in `train_like`.
    """
    name, options = checked_name(name), training_options(like) if like else dict(options or {})
    workspace.require_room()
    dataset = dataset_to_learn(dataset_entry)
    started, training = time.monotonic(), stage(progress, 0, 0.98)
    if like:
        model = train_like(open_model(like), dataset, training)
    else:
        model = train(dataset, **options, progress=training)
    used = {example.file for example in dataset.labelled.examples}
    facts = {
        "dataset": dataset_entry.name,
        "dataset_key": dataset_entry.key,
        "options": options,
        "seconds": round(time.monotonic() - started, 1),
        # A recording that is there to be marked has not been left out once it has a mark.
        "unlabelled": sum(
            not e.label and (e.marked or e.file not in used) for e in dataset.examples
        ),
        "skipped": [[shown_name(item.file), item.cause] for item in model.skipped],
    }
    progress(0.98, "Saving the model")
    return store_model(workspace, model, name, facts)


def store_model(workspace: Workspace, model: Model, name: str, facts: Mapping[str, Any]) -> Entry:
    with workspace.models.draft() as draft:
        model.save(draft / MODEL_FILE)
        return workspace.models.add(draft, name, {**_facts_of(model), **facts})


def import_model(workspace: Workspace, upload: Upload, network: str = "") -> Entry:
    """Keep a model file that somebody sent, if it opens.

    `network` is where BirdNET's network lies on this computer, for a model that uses it.
    """
    check_limits(workspace, [upload])
    name = PureWindowsPath(upload.name).stem[:MAX_NAME_LENGTH].strip() or "Model"
    with workspace.models.draft() as draft:
        with atomic_write(draft / MODEL_FILE) as file:
            file.write(upload.content)
        with _errors_under(upload.name, draft / MODEL_FILE):
            model = _adopt(workspace, draft / MODEL_FILE, network)
        return workspace.models.add(draft, name, _facts_of(model))


def model_bytes(entry: Entry, *, excerpts: bool = True) -> bytes:
    """The model file to hand on, with or without its excerpts of the training recordings."""
    model = open_model(entry)
    if excerpts:
        return (entry.folder / MODEL_FILE).read_bytes()
    with TemporaryDirectory() as folder:
        model.save(file := Path(folder, MODEL_FILE), excerpts=False)
        return file.read_bytes()


def _facts_of(model: Model) -> dict[str, Any]:
    return {
        "method": model.method,
        "classes": dict(zip(model.classes, model.example_counts, strict=True)),
    }


def _adopt(workspace: Workspace, file: Path, network: str) -> Model:
    """Open a sent file. A path in it is the sender's choice, so it is never followed."""
    if not getattr(read_model_file(file).get("front_end"), "embedding", None):
        return load_model(file)
    if workspace.is_visitor:
        raise BadFileError(file, "uses BirdNET's network, which a classroom does not offer")
    if not network.strip():
        raise BadFileError(file, "uses BirdNET's network: say where that lies on this computer")
    model = load_model(file, workspace.local_path(network))
    model.save(file)
    return model


@contextmanager
def _errors_under(name: str, file: Path) -> Iterator[None]:
    """Name a model as its owner knows it. An error about another file keeps that file's name."""
    try:
        yield
    except BadFileError as error:
        raise BadFileError(name, error.cause if error.file == file else str(error)) from error


def _read(file: Path, name: str) -> Model:
    with _errors_under(name, file):
        return load_model(file, _network_for(file))


def _network_for(file: Path) -> Path | None:
    """The workspace's copy of the network that a model needs, or else the one that it names."""
    front_end = read_model_file(file).get("front_end")
    if not (named := getattr(front_end, "embedding", None)):
        return None
    digest = getattr(front_end, "network_sha256_", "")
    network = network_with(digest, file.parent / ENTRY_TO_WORKSPACE) or Path(named)
    if not network.is_file():
        raise BadFileError(
            file,
            f"needs BirdNET's network, which is no longer at {named}. Bring it in again on Train, "
            "under “Use BirdNET's network too”",
        )
    return network


# An entry's file is never replaced, so its path says what it holds.
_read_once = lru_cache(maxsize=8)(_read)
