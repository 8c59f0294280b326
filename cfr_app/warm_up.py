"""Loading and compiling in the background, after the first page is shown and before the next is asked for."""

import os
import threading
from functools import cache


def warm_up() -> None:
    import numpy as np

    import cfr_core

    features = np.arange(24.0).reshape(12, 2) ** 2 % 7
    for model in (cfr_core.SplineCFR(depth=1), cfr_core.HybridCFR(n_trees=2)):
        model.fit(features, features[:, 0]).predict(features)


@cache
def warm_up_once() -> None:
    if not os.environ.get("TC_EXPLORER_NO_WARM_UP"):
        threading.Thread(target=warm_up, daemon=True).start()
