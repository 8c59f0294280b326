"""The one way kernels are compiled: free of the GIL, and cached outside the installed package."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core import caching

from cfr_core.files import kernel_folder

_ALWAYS: dict[str, Any] = {"nogil": True, "no_cfunc_wrapper": True}
_OWN_PACKAGES = ("cfr_core.", "screening.")


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """``numba.njit`` with the cache in the user's cache folder, unless NUMBA_CACHE_DIR names another."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        compiled: Any = numba.njit(**(_ALWAYS | options))(function)
        compiled._cache = _ForgivingCache(function)
        return compiled

    return compile_lazily


@cache
def _fingerprint(module_name: str) -> str:
    """Of all that is compiled into a module's kernels. Numba alone misses what the module imports."""
    modules, constants = {module_name, __name__}, []
    for name, value in vars(sys.modules[module_name]).items():
        home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
        if isinstance(value, int | float | tuple):
            constants.append(f"{name}={value}")
        elif str(home).startswith(_OWN_PACKAGES):
            modules.add(str(home))
    sources = [Path(inspect.getfile(sys.modules[name])).read_bytes() for name in sorted(modules)]
    return hashlib.sha256(repr((sources, constants, numba.__version__)).encode()).hexdigest()[:16]


class _Place(caching._CacheLocator):
    """By content, so that versions can share a machine. Numba would fall back on the package's folder."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._py_file, self._module = inspect.getfile(function), function.__module__

    @classmethod
    def from_function(cls, function: Callable[..., Any], _: str) -> "_Place":
        return cls(function)

    def get_cache_path(self) -> str:
        return str(kernel_folder())

    def get_source_stamp(self) -> str:
        return _fingerprint(self._module)

    def get_disambiguator(self) -> str:
        return _fingerprint(self._module)


class _ForgivingCache(caching.FunctionCache):
    """Whatever is wrong with the folder or a file in it, the kernel is just compiled again."""

    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes: Any = (_Place,)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Numba numbers its files, so two processes that save at once could swap two signatures' code.
        with suppress(Exception), FileLock(Path(self.cache_path) / "saving.lock", timeout=5):
            super().save_overload(signature, compiled)
