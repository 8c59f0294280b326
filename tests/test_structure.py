import ast
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest
from driving import ROOT

FORBIDDEN = {
    "cfr_core": {"screening", "cfr_app", "pages", "streamlit", "pickle"},
    "screening": {"cfr_app", "pages", "streamlit", "pickle"},
    "cfr_app": {"pages", "pickle"},
}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in FORBIDDEN
    for path in (ROOT / package).rglob("*.py")
}


def imports(path):
    """Every module that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in MODULES else node.module


@pytest.mark.parametrize("package", FORBIDDEN)
def test_imports_point_one_way(package):
    found = {
        (path.name, name.partition(".")[0])
        for path in (ROOT / package).rglob("*.py")
        for name in imports(path)
    }
    assert found
    assert not {(file, name) for file, name in found if name in FORBIDDEN[package]}


@pytest.mark.parametrize("depth", [2, 3, 9], ids=["subpackages", "their folders", "files"])
def test_imports_form_no_circle(depth):
    def part(module):
        return ".".join(module.split(".")[:depth])

    graph = defaultdict(set)
    for module, path in MODULES.items():
        graph[part(module)] |= {part(name) for name in imports(path) if name in MODULES} - {part(module)}
    assert len(list(TopologicalSorter(graph).static_order())) > 20


def test_evaluation_is_a_leaf():
    used = {name for path in (ROOT / "cfr_core/evaluation").glob("*.py") for name in imports(path)}
    own = {name.split(".")[1] for name in used if name in MODULES}
    assert own <= {"evaluation", "errors", "checks"}
