"""Loading and compiling in the background, while the user is still looking at something else.

``python -m cfr_app.warm_up`` compiles the kernels ahead of time.
"""

import gc
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from itertools import chain
from pathlib import Path

from cfr_app.locations import PACKAGE_PARENT, source_digest
from cfr_app.processes import lower_priority, start_module
from cfr_core.files import kernel_folder

# The browser is still fetching its plotting code then, and needs the server's attention.
_PAUSE_SECONDS = 2.0
# Two threads that enter one library's import cycle from different ends can see it half loaded.
_importing = threading.Lock()
_drawing: set[object] = set()


@contextmanager
def ahead_of_warm_up() -> Iterator[None]:
    """The warm-up finishes the import that it is in, and then waits for this block."""
    _drawing.add(token := object())
    try:
        with _importing:
            pass
        yield
    finally:
        _drawing.discard(token)
        _spare_from_collection(len(sys.modules))


@cache
def _spare_from_collection(module_count: int) -> None:
    """Streamlit collects garbage after each redraw and each look at a job, walking every loaded library."""
    gc.freeze()


def _preload(*modules: str) -> None:
    for module in modules:
        while module not in sys.modules:
            with _importing:
                if not _drawing:
                    import_module(module)
            time.sleep(0.01)


def _rehearse() -> Iterator[object]:
    """Each kernel once, those of the first pages first."""
    import numpy as np

    import cfr_core
    import screening

    formulas = [f"{metal}{count}Sn" for metal in ("Nb", "V", "La", "Mo") for count in range(1, 6)]
    tc = np.arange(20.0) ** 2 % 17 + 1
    features = np.random.default_rng(0).random((400, 2))  # a short table would be solved without kernels
    yield cfr_core.SplineCFR(depth=1).fit(features, features[:, 0]).predict(features)
    yield cfr_core.BlendRegressor().fit(formulas, tc).predict(formulas)
    yield cfr_core.load_model("superconductors").answer(formulas[:1])
    yield cfr_core.featurize(formulas, "magpie")
    yield screening.triangle(screening.HydrideEnsemble.bundled(), "Ca", "Ti", 200)


def _prepare_first_results() -> Iterator[object]:
    """The slow parts of what the pages open on."""
    from cfr_app.ui.data import dataset_from, guessed_recipe, included_table
    from cfr_app.views.predict.answers import EXAMPLES
    from cfr_app.views.probability_maps.settings import first_axes
    from cfr_core import load_model
    from cfr_core.datasets.public import DEFAULT_DATA
    from cfr_core.planning.published import nearest_published
    from cfr_core.prediction.verdicts import assess
    from cfr_core.qeg.classes import suggest_threshold

    yield assess(ready := load_model("superconductors"), examples := EXAMPLES[False].split())
    yield ready.explain(examples[:1])
    yield (dataset := dataset_from(table := included_table(DEFAULT_DATA), guessed_recipe(table)))
    yield first_axes(dataset, suggest_threshold(dataset))
    yield nearest_published(["MgB2"])


def _compiled_mark() -> Path:
    return kernel_folder() / f"compiled-{source_digest()}"


@cache
def _compiler() -> subprocess.Popen[bytes] | None:
    """In a process of its own, since numba would hold up every page while it compiles."""
    with suppress(OSError):
        if not os.environ.get("TC_EXPLORER_NO_WARM_UP") and not _compiled_mark().exists():
            return start_module("cfr_app.warm_up")
    return None


def warm_up() -> None:
    compiler = _compiler()
    _preload("cfr_core.regressors.spline_cfr", "cfr_core.regressors.blend")
    for view in sorted(PACKAGE_PARENT.glob("cfr_app/views/*/[a-z]*.py")):
        _preload(f"cfr_app.views.{view.parent.name}.{view.stem}")
    _preload("screening.search.kernel", "xgboost")
    if compiler:
        compiler.wait()
    for _ in chain(_prepare_first_results(), _rehearse()):
        while _drawing:
            time.sleep(0.05)


def preload_first_page() -> None:
    """The server would sit idle while the browser starts."""
    _compiler()
    threading.Thread(target=_preload, args=("cfr_app.views.home.overview",), daemon=True).start()


@cache
def warm_up_once() -> None:
    if not os.environ.get("TC_EXPLORER_NO_WARM_UP"):
        timer = threading.Timer(_PAUSE_SECONDS, warm_up)
        timer.daemon = True
        timer.start()


if __name__ == "__main__":
    lower_priority(only_when_idle=True)  # a page that needs a kernel sooner compiles it itself
    list(_rehearse())
    with suppress(OSError):
        _compiled_mark().touch()
