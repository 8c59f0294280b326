"""Loading and compiling in the background, while the user is still looking at something else."""

import os
import threading
from functools import cache
from importlib import import_module

# Two threads that enter one library's import cycle from different ends can see it half loaded.
_importing = threading.Lock()
# The browser is still fetching its plotting code then, and needs the server's attention.
_PAUSE_SECONDS = 2.0


def _preload(*modules: str) -> None:
    for module in modules:
        with _importing:
            import_module(module)


def wait_for_imports() -> None:
    with _importing:
        return


def preload_first_page() -> None:
    """The server would sit idle while the browser starts."""
    threading.Thread(target=_preload, args=("cfr_app.views.home.overview",), daemon=True).start()


def _warm_up() -> None:
    _preload(
        "cfr_core.studies.holdout",
        "screening.search.kernel",
        "screening.search.screen",
        "screening.search.campaign",
    )
    import numpy as np

    import cfr_core
    import screening

    features = np.arange(24.0).reshape(12, 2) ** 2 % 7
    for model in (cfr_core.SplineCFR(depth=1), cfr_core.HybridCFR(n_trees=2)):
        model.fit(features, features[:, 0]).predict(features)
    _preload("xgboost")
    screening.triangle(screening.HydrideEnsemble.bundled(), "Ca", "Ti", 200)


@cache
def warm_up_once() -> None:
    if not os.environ.get("TC_EXPLORER_NO_WARM_UP"):
        timer = threading.Timer(_PAUSE_SECONDS, _warm_up)
        timer.daemon = True
        timer.start()
