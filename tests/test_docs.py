"""The docs' examples run, a page at a time, and their links lead somewhere."""

import re
import shlex
import shutil
from contextlib import redirect_stdout
from pathlib import Path
from urllib.parse import unquote

import pytest

from archesong.cli import main

ROOT = Path(__file__).resolve().parents[1]
DOCS = sorted(ROOT.glob("docs/*.md"))
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ archesong (.*)", re.MULTILINE)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]*))?\)")


def examples_of(page):
    """Python, or one command's arguments, with the line on which its block starts."""
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(2))
        if block[1] == "python":
            yield line, block[2]
        elif block[1] == "console":
            for command in COMMAND.findall(block[2].replace("\\\n", " ")):
                yield line, shlex.split(command, comments=True)


def run_command(arguments):
    redirected = arguments[-2:-1] == [">"]
    output = Path(arguments[-1] if redirected else ".output")
    with (
        output.open("w", encoding="utf-8") as file,
        redirect_stdout(file),
        pytest.raises(SystemExit) as stop,
    ):
        main(arguments[:-2] if redirected else arguments)
    assert stop.value.code == 0, f"archesong {shlex.join(arguments)}"


@pytest.mark.parametrize("page", [p for p in DOCS if any(examples_of(p))], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARCHESONG_WORKSPACE", str(tmp_path / "workspace"))
    names = {}
    for line, example in examples_of(page):
        if isinstance(example, str):
            exec(compile("\n" * line + example, page, "exec"), names)
        else:
            run_command(example)


def prose_of(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("sample_data/*.md"), *DOCS]:
        for path, anchor in LINK.findall(re.sub(r"`[^`\n]*`", "", prose_of(page))):
            target = page.parent / unquote(path) if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


@pytest.mark.parametrize("page", ["app.py", "README.md"])
def test_the_headline_accuracy_is_the_measured_one(page):
    table = (ROOT / "docs/benchmarks.md").read_text(encoding="utf-8")
    for row in ("`auto`", "`auto --embedding`", "BirdNET and logistic regression"):
        on_birds = float(re.search(rf"^\| {row} \| ([\d.]+) ", table, re.MULTILINE)[1])
        assert f"{on_birds:.0f}%" in (ROOT / page).read_text(encoding="utf-8")
