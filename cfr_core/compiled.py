"""The one way kernels are compiled: free of the GIL, and cached outside the installed package."""

from collections.abc import Callable
from typing import Any

import numba
import platformdirs


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """``numba.njit`` with the cache in the user's cache folder, unless NUMBA_CACHE_DIR names another."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        config: Any = numba.config
        chosen = config.CACHE_DIR
        # Numba reads the folder when it wraps a function, so other code never sees this value.
        config.CACHE_DIR = chosen or str(platformdirs.user_cache_path("tc-explorer", False) / "kernels")
        try:
            return numba.njit(cache=True, nogil=True, **options)(function)
        finally:
            config.CACHE_DIR = chosen

    return compile_lazily
