"""Imports point one way, and the heavy ones wait until they are needed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

from archesong import train
from archesong.samples import HOME_CLIP
from tests.recordings import pond

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "core" / "archesong"
# A layer may import itself and those before it. The modules beside the layers come first.
LAYERS = [
    *("archetypes", "sound", "datasets", "classifiers", "baselines", "model", "evaluation"),
    *("survey", "lessons", "workspace", "plots", "cli"),
]


def imports_of(file):
    """The dotted names that a file imports anywhere, each as a list."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.fixture(scope="module")
def imports():
    files = PACKAGE.rglob("*.py")
    return [(file.relative_to(PACKAGE), name) for file in files for name in imports_of(file)]


def rank(name):
    return LAYERS.index(name) if name in LAYERS else -1


def test_every_folder_is_a_layer():
    assert {file.parent.name for file in PACKAGE.glob("*/__init__.py")} <= set(LAYERS)


def test_imports_point_one_way(imports):
    backwards = [
        (str(file), ".".join(name))
        for file, name in imports
        if name[0] == "archesong" and name[1:] and rank(name[1]) > rank(file.parts[0])
    ]
    assert backwards == [("__main__.py", "archesong.cli.main")]


def test_the_engine_knows_nothing_of_the_app_the_tests_or_gpl_peers(imports):
    barred = {"streamlit", "pages", "tests", "benchmarks", "spams", "kmedoids"}
    found = {(file.as_posix(), name[0]) for file, name in imports if name[0] in barred}
    assert found == {("cli/app.py", "streamlit")}


def loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "archesong", *map(str, arguments)]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_help_loads_no_numerical_library():
    loaded = loaded_by("--help")
    assert "typer" in loaded
    assert not loaded & {"numpy", "scipy", "numba", "pandas", "sklearn", "streamlit"}


def test_classifying_loads_nothing_that_only_training_needs(tmp_path):
    train(pond(tmp_path / "pond", 2)).save(tmp_path / "model")
    loaded = loaded_by("classify", tmp_path / "model", HOME_CLIP)
    assert "numpy" in loaded
    slow = {"sklearn", "pandas", "librosa", "plotly", "openTSNE", "av", "openpyxl"}
    assert not loaded & (slow | {"scipy.stats", "scipy.signal", "scipy.optimize"})
