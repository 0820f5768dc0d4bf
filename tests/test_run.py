"""run.py decides rightly what to install and to start. Nothing is really installed."""

import os

import pytest

import run


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """The commands that were started. One that holds a word of `calls.failing` fails."""

    class Calls(list):
        failing = frozenset()

    started = Calls()

    def call(command, cwd=None):
        started.append(" ".join(command[2:]))
        return int(not started.failing.isdisjoint(command))

    (tmp_path / "pyproject.toml").write_bytes(b"one")
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(run, "PYTHON", tmp_path / "python")
    monkeypatch.setattr(run.venv, "create", lambda *_, **__: run.PYTHON.touch())
    monkeypatch.setattr(run.subprocess, "call", call)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    return started


def test_one_install_serves_the_tests_the_app_and_the_commands(calls):
    run.main(["install", "test", "lint"])
    assert calls[-1].startswith("uv pip install") and calls[-1].endswith(
        "-e .[test,lint,embedding]"
    )
    calls.clear()
    for arguments in (["test", "-x"], [], ["--port", "1"], ["methods"]):
        run.main(arguments)
    assert calls == [
        "pytest -n 2 -x",
        "archesong app",
        "archesong app --port 1",
        "archesong methods",
    ]
    assert "PYTHONDONTWRITEBYTECODE" not in os.environ


@pytest.mark.parametrize("change", ["settings", "place"])
def test_a_change_installs_again(calls, change, tmp_path, monkeypatch):
    run.install()
    calls.clear()
    if change == "place":
        monkeypatch.setattr(run, "ROOT", tmp_path / "moved")
        run.ROOT.mkdir()
    (run.ROOT / "pyproject.toml").write_bytes(b"two" if change == "settings" else b"one")
    run.install()
    assert calls[-1].endswith("-e .[embedding]")


def test_it_goes_on_without_birdnets_runtime(calls):
    calls.failing = {".[embedding]"}
    run.install()
    assert calls[-1].startswith("uv") and calls[-1].endswith("-e .")


def test_pip_takes_over_from_uv_and_a_failed_install_is_not_remembered(calls):
    calls.failing = {"-e"}
    with pytest.raises(SystemExit, match="The install failed"):
        run.main([])
    calls.failing = {"--only-binary"}
    assert run.main([]) == 0
    tried = " ".join(call.split()[0] for call in calls)
    assert tried == "pip uv uv pip pip " + "pip uv uv pip archesong"
