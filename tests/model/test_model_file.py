"""A model file may come from anybody: it opens whole or is refused with its cause."""

import io
import json
import zipfile
from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from archesong import load_model, train
from archesong.errors import BadFileError
from archesong.model import METHODS, predictions_csv
from archesong.samples import SAMPLE_CLIPS
from tests.recordings import pond

CLIP = SAMPLE_CLIPS / "fast triller_09.flac"
SAVED_METHODS = ["auto", "daa-imk-simplex", "conv-codes", "min-hash"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """For each kind of classifier, a small model and its file."""
    folder = tmp_path_factory.mktemp("models")
    calls, models = pond(folder / "calls", 2), {}
    for method in SAVED_METHODS:
        small = {"n_atoms": 6} if "n_atoms" in METHODS[method].settings() else {}
        models[method] = train(calls, method, settings=small), folder / f"{method}.archesong"
        models[method][0].save(models[method][1])
    return models


@pytest.fixture
def file(saved):
    return saved["daa-imk-simplex"][1]


def entries_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, entries, **claims):
    with zipfile.ZipFile(path := path.with_name("sent.archesong"), "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
        for name, value in claims.items():
            setattr(archive.filelist[-1], name, value)
    return path


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize("method", SAVED_METHODS)
def test_an_opened_model_answers_and_saves_as_the_trained_one(saved, method, tmp_path):
    model, path = saved[method]
    opened = load_model(path)
    assert opened.classify(CLIP) == model.classify(CLIP)
    opened.save(tmp_path / "again.archesong")
    assert (tmp_path / "again.archesong").read_bytes() == path.read_bytes()


def test_no_folder_is_stored_and_an_export_can_omit_audio_and_names(saved, tmp_path):
    model, path = saved["auto"]
    source = load_model(path).explain(CLIP, "fast triller")[0].source
    assert source.name.startswith("fast triller_0")
    assert source.excerpt.samples.any()
    for encoding in ("utf-8", "utf-32-le"):
        assert path.parent.name.encode(encoding) not in path.read_bytes()

    model.save(tmp_path / "bare.archesong", excerpts=False)
    bare = load_model(tmp_path / "bare.archesong")
    source = bare.explain(CLIP, "fast triller")[0].source
    assert (source.name, source.excerpt) == ("", None)
    assert bare.classify(CLIP) == model.classify(CLIP)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "newer Archesong"),
        ("archesong-model", "other", "another format"),
        ('"IMKClassifier"', '"SVC"', "damaged"),
        ('"n_atoms": 6', '"n_atoms": 1e99', "n_atoms must be"),
        ('"seed": 0', '"seed": 0' + " " * 10**7, "larger than a model may be"),
    ],
    ids=range(5),
)
def test_a_header_that_cannot_be_right_is_refused(file, old, new, cause):
    entries = entries_of(file)
    entries["model.json"] = entries["model.json"].decode().replace(old, new)
    with pytest.raises(BadFileError, match=f"sent.archesong: .*{cause}"):
        load_model(rewritten(file, entries))


def test_a_pickle_and_a_huge_array_are_refused(file):
    entries = entries_of(file)
    with pytest.raises(BadFileError, match="larger than a model may be"):
        load_model(rewritten(file, entries, file_size=5 * 10**9))
    entries["classifier/classes_.npy"] = npy(np.array([{}, {}, {}]))
    with pytest.raises(BadFileError, match="allow_pickle"):
        load_model(rewritten(file, entries))


@given(place=st.floats(0, 0.999), cut=st.booleans())
def test_a_changed_or_missing_byte_is_noticed_or_harmless(saved, place, cut):
    model, path = saved["min-hash"]
    content = bytearray(path.read_bytes())
    index = int(place * len(content))
    content[index] ^= 0x55
    (damaged := path.with_name("damaged.archesong")).write_bytes(content[: index if cut else None])
    try:
        opened = load_model(damaged)
    except BadFileError as error:
        assert error.file == damaged
    else:
        assert opened.classify(CLIP) == model.classify(CLIP)


ARRAY_CHANGES = [
    lambda array: array[:0],
    lambda array: array[1:],
    lambda array: array[..., 1:],
    lambda array: array[::-1],
    lambda array: array[None],
    lambda array: np.concatenate([array, array]),
    np.zeros_like,
    lambda array: np.full(array.shape, -(2**30)),
    lambda array: np.full(array.shape, 2**30),
    lambda array: np.full(array.shape, 0.5),
    lambda array: np.full(array.shape, "a"),
]
ODD_VALUES = [None, True, -1, 0, 10**12, 0.5, float("nan"), "", "text", [], [[]], {"entries": {}}]


def places(node):
    """Every (container, key) below a JSON value."""
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


def assert_refused_or_usable(path):
    try:
        model = load_model(path)
    except BadFileError:
        return
    answers = model.classify(CLIP)
    assert sum(answers[0].scores.values()) == pytest.approx(1)
    assert predictions_csv(answers, model.classes).count("\n") == 2
    assert len(model.explain(CLIP, model.classes[0])) <= 3
    assert isinstance(model.method, str)
    assert min(model.example_counts) > 0 and min(model.example_seconds) > 0


def alterations(entries):
    """Each array and each value of the header, with each way to make it wrong."""
    arrays = (name for name in entries if name.endswith(".npy"))
    n_values = len(list(places(json.loads(entries["model.json"])["model"])))
    return [*product(arrays, ARRAY_CHANGES), *product(range(n_values), ODD_VALUES)]


def altered(entries, place, change):
    if place in entries:
        return entries | {place: npy(change(np.load(io.BytesIO(entries[place]))))}
    header = json.loads(entries["model.json"])
    container, key = list(places(header["model"]))[place]
    container[key] = change
    return entries | {"model.json": json.dumps(header)}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("method", SAVED_METHODS)
def test_a_well_formed_file_with_wrong_content_is_refused_or_usable(saved, method):
    path = saved[method][1]
    entries = entries_of(path)
    for place, change in Random(0).sample(alterations(entries), 80):
        assert_refused_or_usable(rewritten(path, altered(entries, place, change)))
