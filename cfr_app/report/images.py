"""Figures drawn on the server, by Chrome or Chromium."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from cfr_core.errors import InputError

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

NEEDS_BROWSER = (
    "A deck or a PDF needs Chrome or Chromium on the computer that runs Tc Explorer, and none could be "
    "started. Install one, or set BROWSER_PATH to it. The other exports work without."
)
# One browser at a time, in a thread of its own: the caller may be running an event loop, as a notebook does.
_drawing = ThreadPoolExecutor(1)


def has_browser() -> bool:
    from choreographer.browsers.chromium import Chromium

    path = Chromium.find_browser(skip_local=False)
    return path is not None and Path(path).is_file()


def images(figures: Sequence["Figure"], kind: str, scale: float = 1) -> list[bytes]:
    """Each figure at the size of its layout, as ``png``, ``svg`` or ``pdf``."""
    import kaleido
    from choreographer.errors import BrowserDepsError, BrowserFailedError, ChromeNotFoundError

    async def draw() -> list[bytes]:
        options = {"format": kind, "scale": scale}
        # Without MathJax, Kaleido fetches nothing.
        async with kaleido.Kaleido(mathjax=False) as browser:
            return [
                await browser.calc_fig(
                    figure, opts=options | {"width": figure.layout.width, "height": figure.layout.height}
                )
                for figure in figures
            ]

    try:
        return _drawing.submit(lambda: asyncio.run(draw())).result() if figures else []
    except (ChromeNotFoundError, BrowserDepsError, BrowserFailedError) as error:
        raise InputError(NEEDS_BROWSER) from error
