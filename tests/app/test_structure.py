import ast
import re
import shlex

import pytest
from driving import ROOT, run_command

FORBIDDEN = {
    "cfr_core": {"screening", "cfr_app", "pages", "streamlit", "pickle"},
    "screening": {"cfr_app", "pages", "streamlit", "pickle"},
    "cfr_app": {"pages", "pickle"},
}
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def code_blocks(path, language):
    return re.findall(rf"```{language}\n(.*?)```", path.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("package", FORBIDDEN)
def test_imports_point_one_way(package):
    found = {(path.name, name) for path in (ROOT / package).rglob("*.py") for name in imports(path)}
    assert found
    assert not {(file, name) for file, name in found if name in FORBIDDEN[package]}


@pytest.mark.parametrize(
    "path", [path for path in DOCS if code_blocks(path, "python")], ids=lambda path: path.name
)
def test_python_examples_run(path, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(code_blocks(path, "python")), path.name, "exec"), {})
    assert capsys.readouterr().out


def test_command_examples_run(tmp_path):
    """Blocks marked ``console`` are complete examples; those marked ``sh`` need the reader's own files."""
    lines = [line for path in DOCS for block in code_blocks(path, "console") for line in block.splitlines()]
    assert lines
    for line in lines:
        program, *arguments = shlex.split(line)
        assert program == "tc-explorer"
        run_command(*arguments, cwd=tmp_path)


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", path.read_text("utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []
