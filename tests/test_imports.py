"""Imports point one way, and the heavy ones wait until they are needed."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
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


def test_what_the_product_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    requirements = project["dependencies"] + extras["dask"] + extras["embedding"]

    def plain(requirement):
        return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")

    files = [*PACKAGE.rglob("*.py"), *(ROOT / "pages").rglob("*.py"), ROOT / "app.py"]
    imported = {name[0] for file in files for name in imports_of(file)}
    foreign = imported - sys.stdlib_module_names - {"archesong", "pages"}
    providers, declared = packages_distributions(), set(map(plain, requirements))
    assert [n for n in foreign if declared.isdisjoint(map(plain, providers.get(n, [n])))] == []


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
