import csv
import io
import os
import shutil
from typing import NamedTuple

import numpy as np
import pytest

from archesong import load_model
from archesong.cli import main
from archesong.samples import APP_FOLDER, SAMPLE_CLIPS
from tests.recordings import POND, pond, write

CLIPS = [SAMPLE_CLIPS / f"{label}_09.flac" for label in POND]
QUICK = ("--method", "aa-imk", "--set", "n_atoms=8")


class Outcome(NamedTuple):
    status: int
    output: str
    messages: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.output)))


@pytest.fixture
def run(capsys):
    def run_command(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return Outcome(stop.value.code, *capsys.readouterr())

    return run_command


@pytest.fixture
def calls(tmp_path):
    return pond(tmp_path / "calls", 2)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    with pytest.raises(SystemExit, match="0"):
        main(["train", str(pond(folder / "calls", 8)), "-o", str(folder / "pond.archesong")])
    return folder / "pond.archesong"


def test_classify_writes_a_row_an_input_as_the_api_answers(run, model):
    done = run("classify", model, *CLIPS[::-1], "--all-scores")
    assert (done.status, done.messages) == (0, "")
    assert done.output.startswith("file,start,end,label,confidence,error,score:creaking frog,")
    assert [(row["file"], row["label"]) for row in done.rows[::-1]] == [
        *zip(map(str, CLIPS), POND, strict=True)
    ]
    for row, answer in zip(done.rows, load_model(model).classify(CLIPS[::-1]), strict=True):
        assert {label: float(row[f"score:{label}"]) for label in POND} == answer.scores


def test_a_bad_file_among_good_ones_has_its_row_and_status_1(run, model, tmp_path):
    write(tmp_path / "nan.wav", np.full(9000, np.nan), subtype="FLOAT")
    inputs = [CLIPS[0], tmp_path / "nan.wav", tmp_path / "gone.wav", CLIPS[1]]
    done = run("classify", model, *inputs)
    assert done.status == 1
    assert [row["label"] for row in done.rows] == [POND[0], "", "", POND[1]]
    assert "NaN" in done.rows[1]["error"]
    assert "gone.wav: no such file" in done.messages
    assert run("classify", model, *inputs[1:3]).status == 2


def test_a_table_gives_parts_of_recordings(run, model, tmp_path):
    shutil.copy(CLIPS[1], tmp_path / "a.flac")
    (tmp_path / "parts.csv").write_text("file;start;end\na.flac;0,25;2\na.flac;50;51\n")
    first, second = run("classify", model, tmp_path / "parts.csv").rows
    assert (first["start"], first["end"], first["label"]) == ("0.25", "2.0", POND[1])
    assert second["error"] == "ends before the call marked at 50 s"


@pytest.mark.parametrize("length", [None, 0, 5000])
def test_a_missing_or_damaged_model_gets_one_line_and_status_2(run, model, tmp_path, length):
    if length is not None:
        (tmp_path / "sent.archesong").write_bytes(model.read_bytes()[:length])
    done = run("classify", tmp_path / "sent.archesong", CLIPS[0])
    assert (done.status, done.output, done.messages.count("\n")) == (2, "", 1)
    assert f"sent.archesong: {'no such' if length is None else 'is damaged'}" in done.messages


def test_training_names_bad_files_and_learns_the_rest(run, calls, tmp_path):
    (calls / POND[0] / "flat battery.wav").write_bytes(b"")
    write(calls / POND[1] / "nan.wav", np.full(9000, np.nan), subtype="FLOAT")
    done = run("train", calls, "-o", tmp_path / "m", *QUICK)
    assert (done.status, done.output) == (1, "")
    assert "flat battery.wav: is empty" in done.messages
    assert "nan.wav: holds samples that are not numbers" in done.messages
    assert load_model(tmp_path / "m").example_counts == [2, 2, 2]


def test_one_class_gets_advice_and_no_model(run, calls, tmp_path):
    for label in POND[1:]:
        shutil.rmtree(calls / label)
    done = run("train", calls, "-o", tmp_path / "m")
    assert done.status == 2
    assert "only one, 'creaking frog'" in done.messages
    assert "'background'" in done.messages
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "best"], "Choose from: auto"),
        (["--front-end", "ears"], "is not a front end"),
        (["--method", "aa-imk", "--set", "n_atoms=0"], "n_atoms must be a whole number from"),
        (["--set", "colour=red"], "'colour' is not a setting"),
        (["--set", "n_atoms"], "KEY=VALUE"),
        (["--seed", "-1"], "the seed must be"),
    ],
)
def test_a_wrong_option_is_named(run, calls, tmp_path, options, message):
    done = run("train", calls, "-o", tmp_path / "m", *options)
    assert done.status == 2
    assert message in done.messages


def test_only_a_model_is_overwritten_and_a_seed_gives_the_same_file(run, calls, tmp_path):
    (table := tmp_path / "labels.csv").write_text("a summer's work")
    assert run("train", calls, "-o", table).status == 2
    assert table.read_text("utf-8") == "a summer's work"
    contents = []
    for seed in (1, 2, 1):
        assert run("train", calls, "-o", tmp_path / "m", *QUICK, "--seed", seed).status == 0
        contents.append((tmp_path / "m").read_bytes())
    assert contents[0] == contents[2] != contents[1]


def test_a_full_disk_keeps_the_old_model(run, calls, model, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    old = shutil.copy(model, tmp_path)
    monkeypatch.setattr(os, "fsync", full)
    done = run("train", calls, "-o", old, *QUICK)
    assert done.status == 2
    assert "cannot be written (No space left on device)" in done.messages
    assert [file.read_bytes() for file in tmp_path.iterdir() if file != calls] == [
        model.read_bytes()
    ]


def test_a_formula_as_a_label_or_a_name_stays_text(run, calls, tmp_path, monkeypatch):
    (calls / POND[0]).rename(calls / "=1+2")
    monkeypatch.chdir(tmp_path)
    shutil.copy(next((calls / "=1+2").iterdir()), "@SUM(A1).flac")
    run("train", calls, "-o", "m", *QUICK, "--set", "unknown_share=0")
    (row,) = run("classify", "m", "@SUM(A1).flac").rows
    assert (row["file"], row["label"]) == ("'@SUM(A1).flac", "'=1+2")


def test_the_listed_defaults_are_settings_that_train_takes(run, calls, tmp_path):
    assert "min-hash" in run("methods").output
    defaults = run("methods", "aa-imk").output.splitlines()[::2]
    assert "depth=1" in defaults
    options = [word for pair in defaults for word in ("--set", pair)]
    assert run("train", calls, "-o", tmp_path / "m", "--method", "aa-imk", *options).status == 0


def test_only_a_classroom_listens_beyond_this_computer(run, calls, monkeypatch):
    started = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda flags, **_: started.append(flags))
    monkeypatch.setenv("ARCHESONG_PUBLISHED", "")
    assert "goes with --classroom" in run("app", "--publish", calls).messages
    run("app")
    run("app", "--classroom", "--publish", calls)
    private, classroom = started
    assert private == ["run", str(APP_FOLDER / "app.py")]
    assert {"--server.address=0.0.0.0", "--client.showErrorDetails=none"} <= set(classroom)
    assert os.environ["ARCHESONG_PUBLISHED"] == str(calls)
