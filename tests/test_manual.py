"""Every example and command in the manual runs, and every public name explains itself."""

import importlib
import re
import shlex
import shutil

import pandas as pd
import pytest
from driving import ROOT
from typer.testing import CliRunner

from cfr_app.cli import app
from cfr_core.parallel import thread_budget
from screening.curation.own_table import EXAMPLE_TABLE
from screening.curation.public import download_public_reports
from screening.model.tuning import PRESET_TRIALS
from screening.workflow import NAMED_SOURCES

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Later options win, so these shrink the long runs and leave the rest of a line as it is written.
SMALLER = {
    "--preset paper": "--runs 1 --model linear",
    "--preset thorough": "--runs 1 --model linear",
    "--train": "--members 2 --elements Ca,Y",
    "--grid": "--elements Ca,Y",
    "--ranking": "--classical",
}


def code_blocks(path, language):
    return re.findall(rf"```(?:{language})\n(.*?)```", path.read_text("utf-8"), re.DOTALL)


def commands(path):
    lines = [line for block in code_blocks(path, "console|sh") for line in block.splitlines()]
    return [line for line in lines if re.match("tc-explorer [a-z]", line)]


@pytest.mark.parametrize(
    "path", [path for path in DOCS if code_blocks(path, "python")], ids=lambda path: path.name
)
def test_python_examples_run(path, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(code_blocks(path, "python")), path.name, "exec"), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("path", [path for path in DOCS if commands(path)], ids=lambda path: path.name)
def test_commands_run(path, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(PRESET_TRIALS, "full", 0)
    monkeypatch.setitem(NAMED_SOURCES, "public", ("a sample", lambda: download_public_reports().iloc[::25]))
    pd.DataFrame({"formula": ["MgB2"]}).to_excel("candidates.xlsx", index=False)
    pd.read_csv(EXAMPLE_TABLE).head(10).to_csv("mine.csv", index=False)
    shutil.copy(ROOT / "tests/fixtures/format-1.tcx", "workspace.tcx")
    for line in commands(path):
        for needs, fixture in (("uci|supercon |public|--literature", "shared_data"), ("pptx", "chromium")):
            if re.search(needs, line):
                request.getfixturevalue(fixture)
        if "--scheduler" in line:
            line = line.replace("tcp://127.0.0.1:8786", request.getfixturevalue("cluster").scheduler_address)
        smaller = [word for sign, words in SMALLER.items() if sign in line for word in words.split()]
        with thread_budget(1):
            done = CliRunner().invoke(
                app, [*shlex.split(line, comments=True)[1:], *smaller], catch_exceptions=False
            )
        assert done.exit_code == 0, (line, done.output)
        assert all(
            (tmp_path / name).stat().st_size
            for name in re.findall(r"\w+\.(?:csv|zip|pdf|pptx|tcmodel)", line)
        )


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        page = path.parent / target if target else path
        assert page.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@pytest.mark.parametrize(
    "name",
    [
        "cfr_core",
        *(f"cfr_core.{name}" for name in ("datasets", "planning", "qeg", "regressors")),
        "screening",
    ],
)
def test_public_names_are_listed_and_explained(name):
    package = importlib.import_module(name)
    assert set(package.__all__) <= set(dir(package))
    found = {name: value for name in package.__all__ if callable(value := getattr(package, name))}
    undocumented = [
        name
        for name, value in found.items()
        if not (isinstance(value, type) and issubclass(value, Exception))
        and not re.search(r"(Parameters|Attributes|Returns|Examples)\n\s*---", value.__doc__ or "")
    ]
    assert not undocumented
