"""BirdNET's network as a front end."""

import hashlib
import json
import shutil
import subprocess
import zipfile

import numpy as np
import pytest

from archesong import load_model, train
from archesong.cli import main
from archesong.datasets import load_dataset
from archesong.errors import ArchesongError, BadFileError, SettingError
from archesong.evaluation.candidates import as_candidates
from archesong.model import SoundStore
from archesong.samples import SAMPLE_CLIPS
from archesong.sound.birdnet import WINDOW, open_network
from archesong.sound.front_ends import ModulationFrontEnd
from archesong.threads import single_threaded_blas
from archesong.workspace import Classroom, Workspace
from archesong.workspace.networks import keep_network, kept_network
from archesong.workspace.uploads import Upload
from benchmarks.birdnet import network_file
from tests.recordings import POND, chirps, pond

NEW_CLIPS = [next(SAMPLE_CLIPS.glob(f"{name}_10*")) for name in POND]


@pytest.fixture(scope="module")
def network():
    pytest.importorskip("ai_edge_litert")
    try:
        return network_file()
    except subprocess.CalledProcessError:
        pytest.skip("BirdNET's network could not be fetched")


def run(*words):
    with pytest.raises(SystemExit) as stop:
        main([str(word) for word in words])
    return stop.value.code


def test_the_embedding_is_the_tensor_before_the_output_layer(network):
    from ai_edge_litert.interpreter import Interpreter

    window = chirps(3, 48_000)[:WINDOW]
    plain = Interpreter(str(network), experimental_preserve_all_tensors=True)
    plain.allocate_tensors()
    plain.set_tensor(plain.get_input_details()[0]["index"], window[None])
    plain.invoke()
    expected = plain.get_tensor(plain.get_output_details()[0]["index"] - 1)[0]
    assert expected.shape == (1024,)
    np.testing.assert_allclose(open_network(network).embed(window), expected, atol=1e-3)


def test_a_model_remembers_its_network_and_says_when_it_is_gone_or_another(
    network, tmp_path, capsys
):
    first, moved, file = tmp_path / "first.tflite", tmp_path / "moved.tflite", tmp_path / "m.zip"
    shutil.copy(network, first)
    assert run("train", pond(tmp_path / "pond", 2), "-o", file, "--embedding", first) == 0
    header = json.dumps(json.loads(zipfile.ZipFile(file).read("model.json")))
    assert "first.tflite" in header and hashlib.sha256(first.read_bytes()).hexdigest() in header
    model = load_model(file)
    assert list(model.classifier.views_) == ["modulations", "peaks", "embedding"]
    assert tuple(answer.label for answer in model.classify(NEW_CLIPS)) == POND
    assert model.explain(NEW_CLIPS[0], POND[0])

    first.rename(moved)
    with pytest.raises(BadFileError, match=r"first\.tflite.*is gone.*--embedding"):
        load_model(file)
    assert run("classify", file, NEW_CLIPS[0], "--embedding", moved) == 0
    assert POND[0] in capsys.readouterr().out.splitlines()[1].split(",")[3]

    first.write_bytes(moved.read_bytes() + b"\0")
    with pytest.raises(BadFileError, match="another network"):
        load_model(file)


def test_the_papers_classifiers_take_the_embedding_too(network, tmp_path):
    model = train(pond(tmp_path, 2), "aa-imk", settings={"embedding": network})
    assert model.classifier.n_features_in_ == 1024
    assert tuple(max(a.scores, key=a.scores.get) for a in model.classify(NEW_CLIPS)) == POND


def test_a_file_that_is_no_network_is_named(network, tmp_path):
    folder, wrong = pond(tmp_path / "pond", 1), tmp_path / "labels.tflite"
    wrong.write_text("Turdus merula_Eurasian Blackbird")
    with pytest.raises(BadFileError, match=r"labels\.tflite.*not BirdNET"):
        train(folder, settings={"embedding": wrong})
    with pytest.raises(BadFileError, match="is not there"):
        train(folder, settings={"embedding": tmp_path / "absent.tflite"})
    with pytest.raises(SettingError, match="--embedding"):
        train(folder, front_end="birdnet")


def test_an_evaluation_gives_the_network_to_the_front_ends_that_training_does():
    candidates = as_candidates(["auto", "aa-imk", "dtw"], settings={"embedding": "net.tflite"})
    assert [(each.front_end, "embedding" in each.settings) for each in candidates] == [
        ("modulations", True),
        ("birdnet", True),
        ("mel", False),
    ]


def test_a_workspace_keeps_a_network_only_if_it_runs(network, tmp_path):
    workspace, upload = Workspace(tmp_path), Upload("audio-model.tflite", network.read_bytes())
    with pytest.raises(BadFileError, match=r"meta\.tflite.*not BirdNET"):
        keep_network(workspace, Upload("meta.tflite", b"another network"))
    assert kept_network(workspace) is None
    assert keep_network(workspace, upload) == kept_network(workspace)
    assert [file.read_bytes() for file in tmp_path.glob("*/*")] == [upload.content]
    with pytest.raises(ArchesongError, match="classroom"):
        keep_network(Classroom().workspace("visitor"), upload)


def test_the_network_hears_a_clip_once_for_all_bands(network, tmp_path):
    examples, store = load_dataset(pond(tmp_path, 1)).examples, SoundStore()
    clip = examples[0].read(ModulationFrontEnd.margin)
    narrow, wide = (
        ModulationFrontEnd(high_hz=top, embedding=str(network)).fit([clip], ["frog"])
        for top in (4000, 8000)
    )
    (first,), (second,) = (store.describe(each, examples[:1]) for each in (narrow, wide))
    assert second.views["embedding"] is first.views["embedding"]
    with single_threaded_blas:  # as the store computes them, to the last bit
        direct = wide.transform(clip)
    assert list(second.views) == list(direct)
    for name, view in direct.items():
        np.testing.assert_array_equal(second.views[name].vectors, view.vectors)
