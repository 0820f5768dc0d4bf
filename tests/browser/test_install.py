"""A wheel and a git URL, installed outside the checkout. The dependencies are this Python's."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from archesong.samples import HOME_CLIP
from tests.browser.driver import ROOT, serve
from tests.recordings import pond

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]
APP_FILES = ["app.py", "pages", "sample_data", ".streamlit"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_of(*places):
    found = (file for place in places for file in [place, *place.rglob("*")])
    return [file for file in found if file.is_file() and "__pycache__" not in file.parts]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT)
    return next(folder.iterdir())


@pytest.fixture
def git_url(tmp_path):
    """A repository of the files as they are now, committed or not."""
    if not shutil.which("git"):
        pytest.skip("there is no git on PATH")
    repository = tmp_path / "repository"
    names = [*APP_FILES, "core", "pyproject.toml", "README.md", ".gitignore"]
    for file in files_of(*(ROOT / name for name in names)):
        (copy := repository / file.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    author = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]):
        run("git", *command, cwd=repository)
    return f"git+{repository.as_uri()}"


def lend_compiled_kernels(package):
    """Compiling them again would take longer than the rest of the test."""
    checkout = ROOT / "core" / "archesong"
    for cache in checkout.rglob("__pycache__"):
        own = package / cache.relative_to(checkout)
        if own.parent.is_dir():
            shutil.copytree(cache, own, ignore=shutil.ignore_patterns("*.pyc", "*.tmp*"))
            for source in own.parent.glob("*.py"):
                shutil.copystat(cache.parent / source.name, source)


def test_the_wheel_holds_the_engine_and_the_app_and_nothing_else(wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    engine = {file.relative_to(ROOT / "core") for file in files_of(ROOT / "core" / "archesong")}
    app = files_of(*(ROOT / name for name in APP_FILES))
    expected = engine | {Path("archesong/_app") / file.relative_to(ROOT) for file in app}
    assert names == {file.as_posix() for file in expected}


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_an_install_trains_classifies_and_serves(source, request, visit, tmp_path):
    site = tmp_path / "site"
    run(*PIP, "install", *OFFLINE, "--no-compile", "-t", site, request.getfixturevalue(source))
    lend_compiled_kernels(site / "archesong")
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = "from archesong.samples import APP_FOLDER; print(APP_FOLDER)"
    assert Path(run(sys.executable, "-c", where, **elsewhere).strip()).is_relative_to(site)

    archesong = shutil.which("archesong", path=site / "bin")
    run(archesong, "train", pond(tmp_path / "pond"), "-o", "model", **elsewhere)
    answers = run(archesong, "classify", "model", HOME_CLIP, **elsewhere)
    assert ",wavy whistler," in answers
    with serve(tmp_path, [archesong, "app", "--no-browser"], PYTHONPATH=str(site)) as server:
        app = visit(server).open("examples").see("64 examples in 8 classes")
        # Streamlit's own list of pages shows unless the installed config.toml was found.
        assert app.page.get_by_test_id("stSidebarNav").count() == 0
        app.go("Home").see("Confidence")
