"""Whatever state the kernel cache is in, the numbers are right."""

import importlib
import sys
import types

import pytest

from cfr_core import compiled

SOURCE = """
from cfr_core.compiled import kernel
from settings_of_a_kernel import STEP

@kernel()
def advance(x):
    return x + STEP
"""


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """The kernel as a new process would have it."""
    (tmp_path / "a_kernel.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def load(step=1):
        monkeypatch.setitem(sys.modules, "settings_of_a_kernel", types.SimpleNamespace(STEP=step))
        sys.modules.pop("a_kernel", None)
        compiled._fingerprint.cache_clear()
        return importlib.import_module("a_kernel").advance

    return load


def answer_and_hits(advance):
    return advance(1), sum(advance.stats.cache_hits.values())


def test_a_change_in_an_imported_file_is_compiled_in(fresh_kernel):
    assert [answer_and_hits(fresh_kernel(step)) for step in (1, 1, 5)] == [(2, 0), (2, 1), (6, 0)]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_an_emptied_or_cut_file_is_compiled_again_and_mended(fresh_kernel, tmp_path, suffix, kept):
    fresh_kernel()(1)
    (path,) = (tmp_path / "cache").rglob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[:kept])
    assert [answer_and_hits(fresh_kernel()) for _ in range(2)] == [(2, 0), (2, 1)]


def test_an_unwritable_cache_leaves_the_package_alone(fresh_kernel, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert answer_and_hits(fresh_kernel()) == (2, 0)
    assert list(tmp_path.rglob("*.nb?")) == []
