"""The pages' part of ``interfaces.py``. A time runs from the action until a new figure has been drawn."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from driving import Dashboard, Server, loopback_browser
from measuring import Plan, seconds
from playwright.sync_api import TimeoutError as BrowserTimeout
from sample_tables import table_of

from cfr_app.jobs import jobs_of
from cfr_app.ui.page import PAGES
from cfr_app.workspace.store import Store

_READING_SECONDS = 5
_FIGURES = "[...document.querySelectorAll('.js-plotly-plot')].filter(plot => plot.querySelector('.main-svg'))"
_MARK_FIGURES = f"window.drawn = new Map({_FIGURES}.map(plot => [plot, plot.data]))"
_NEW_FIGURE = f"""{_FIGURES}.some(plot => !plot.closest('[data-stale="true"]')
    && window.drawn?.get(plot) !== plot.data
    && JSON.stringify(window.drawn?.get(plot)) != JSON.stringify(plot.data))"""


class Visitor(Dashboard):
    def __init__(self, browser: Any, url: str, plan: Plan, home: Path) -> None:
        super().__init__(browser, url)
        self.plan, self.home = plan, home

    def time_of(self, action: Callable[[], Any]) -> float | None:
        """None past the limit. The jobs that the action started are then stopped, to leave the cores free."""
        self.page.evaluate(_MARK_FIGURES)
        taken = None
        with suppress(BrowserTimeout):
            wait = partial(self.page.wait_for_function, _NEW_FIGURE, timeout=1000 * self.plan.limit)
            taken = seconds(lambda: (action(), wait()))
        self.settle()
        for job in (job for folder in self.home.glob("visitors/*") for job in jobs_of(Store(folder))):
            job.cancel()
        return taken

    def visit(self, title: str) -> float | None:
        return self.time_of(self.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click)

    def move(self, label: str) -> float | None:
        slider = self.page.get_by_test_id("stSlider").filter(has=self.page.get_by_text(label, exact=True))
        if not slider.count():  # its page is still waiting for a job
            return None
        if not slider.is_visible():
            self.click("Expert settings")
        return self.time_of(partial(slider.get_by_role("slider").press, "ArrowRight"))

    def bring(self, path: Path) -> float | None:
        return self.time_of(partial(self.page.locator("input[type=file]").last.set_input_files, path))


def start(plan: Plan, folder: Path) -> Iterator[str]:
    """The first of the two starts finds no compiled kernels, as after installing."""
    times: dict[str, list[float | None]] = {}
    with loopback_browser(shutil.which("chromium")) as browser:
        for attempt in range(2):
            home, started = folder / str(attempt), time.perf_counter()
            with (
                Server(TC_EXPLORER_HOME=str(home), NUMBA_CACHE_DIR=str(folder / "kernels")) as server,
                Visitor(browser, server.url, plan, home) as visitor,
            ):
                visitor.page.goto(server.url)
                visitor.page.wait_for_function(_NEW_FIGURE)
                steps = {"From the command to the first figure": time.perf_counter() - started}
                time.sleep(2)
                steps["Fit, opened 2 s later"] = visitor.visit("Fit")
                steps["Its first new fit"] = visitor.move("Depth")
                steps["Then Predict"] = visitor.visit("Predict")
                deadline = time.monotonic() + 60
                while not list(folder.glob("kernels/compiled-*")) and time.monotonic() < deadline:
                    time.sleep(0.1)
            for label, taken in steps.items():
                times.setdefault(label, []).append(taken)
    yield "\n| Start | After installing | Later |\n|---|---|---|"
    yield from (plan.row(label, taken) for label, taken in times.items())


def _own_table(visitor: Visitor, path: Path) -> Iterator[tuple[str, Callable[[], float | None]]]:
    yield "Upload", partial(visitor.bring, path)
    yield "Open Fit", partial(visitor.visit, "Fit")
    yield "Fit: a slider", partial(visitor.move, "Depth")
    yield "Fit: the slider again", partial(visitor.move, "Depth")
    yield "Open Probability maps", partial(visitor.visit, "Probability maps")
    yield "Probability maps: a slider", partial(visitor.move, "Bins across")
    yield "Open Next samples", partial(visitor.visit, "Next samples")
    if visitor.plan.wants("Predict the table"):
        visitor.go_to("Predict")
    yield "Predict the table", partial(visitor.bring, path)


def pages(plan: Plan, folder: Path) -> Iterator[str]:
    with loopback_browser(shutil.which("chromium")) as browser, Server() as server:
        with Visitor(browser, server.url, plan, folder) as visitor:
            visitor.open()
            time.sleep(_READING_SECONDS)
            titles = [title for title, *_ in list(PAGES.values())[1:] if plan.wants(title)]
            first, later = ([visitor.visit(title) for title in [*titles, "Home"]] for _ in range(2))
            yield "\n| Page | First visit | Later visit |\n|---|---|---|"
            yield from (plan.row(title, taken) for title, *taken in zip(titles, first, later, strict=False))
        times: dict[str, list[float | None]] = {}
        for rows in plan.sizes:
            with Visitor(browser, server.url, plan, folder) as visitor:
                for label, step in _own_table(visitor.open("data"), table_of(rows, folder)):
                    if label == "Upload" or plan.wants(label):
                        times.setdefault(label, []).append(step())
        yield plan.header("Action on your own table")
        yield from (plan.row(label, taken, with_growth=True) for label, taken in times.items())
