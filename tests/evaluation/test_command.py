import json
import shlex
import signal

import pytest

from archesong.cli import main
from archesong.datasets import write_table
from archesong.evaluation.runner import Runner

QUICK = ["--method", "aa-imk", "--set", "n_atoms=4"]


@pytest.fixture
def run(pitches, tmp_path, capsys, monkeypatch):
    """`archesong` with these words, beside calls.csv: its status and what it printed."""
    write_table(pitches, tmp_path / "calls.csv")
    monkeypatch.chdir(tmp_path)

    def command(*words):
        with pytest.raises(SystemExit) as stopped:
            main(list(words))
        return stopped.value.code, *capsys.readouterr()

    return command


def test_json_and_the_files_give_what_python_gives(run, comparison, tmp_path):
    words = [*QUICK, "--method", "min-hash", "--folds", "3", "--json", "-o", "out"]
    status, out, _ = run("evaluate", "calls.csv", *words)
    content = json.loads(out)
    assert status == 0
    for name, outcome in comparison.methods.items():
        figures = {metric: content["methods"][name][metric] for metric in outcome.metrics}
        assert figures == pytest.approx({m: each.value for m, each in outcome.metrics.items()})
    assert json.loads((tmp_path / "out" / "report.json").read_bytes()) == content
    assert len(list((tmp_path / "out").iterdir())) == 4


def test_a_split_by_call_warns_and_shows_the_grouped_figure(run):
    status, out, err = run("evaluate", "calls.csv", *QUICK, "--split", "by-call", "--folds", "1")
    assert (status, "With groups whole" in out, "not grouped" in err) == (0, True, True)


def test_vary_lists_each_value(run):
    _, out, _ = run(
        "evaluate", "calls.csv", *QUICK, "--vary", "depth=1,2", "--folds", "2", "--json"
    )
    assert list(json.loads(out)["methods"]) == ["aa-imk, depth=1", "aa-imk, depth=2"]


def test_a_search_prints_a_command_that_trains(run, tmp_path, monkeypatch):
    monkeypatch.setattr("archesong.evaluation.searching.SEARCHED", {"width": (1,)})
    table = tmp_path / "calls.csv"
    table.write_bytes(table.read_bytes().replace(b"label", b"singer", 1))
    options = "--set", "width=1000", "--label-column", "singer"
    _, out, _ = run("evaluate", "calls.csv", *QUICK, *options, "--search")
    _, *words = shlex.split(out.splitlines()[-1])
    assert "width=1.0" in words
    assert run(*words)[0] == 0
    assert (tmp_path / "model.archesong").exists()


def test_ctrl_c_prints_what_has_finished(run, monkeypatch):
    original = Runner.run

    def then_interrupt(*arguments):
        finished = original(*arguments)
        signal.raise_signal(signal.SIGINT)
        return finished

    monkeypatch.setattr(Runner, "run", then_interrupt)
    status, out, err = run("evaluate", "calls.csv", *QUICK)
    assert (status, "1 of 5" in out, "stopped early" in err) == (1, True, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--split", "table"], "no split of its own"),
        (["--embedding", "birdnet.onnx", "--method", "dtw"], "'embedding' is not a setting of dtw"),
        (["-o", "calls.csv"], "cannot be used as a folder"),
        (["--search", "--vary", "depth"], "--search takes one method"),
    ],
)
def test_what_cannot_work_is_one_clear_line(run, words, message):
    status, out, err = run("evaluate", "calls.csv", *words)
    assert (status, out) == (2, "")
    assert message in err
