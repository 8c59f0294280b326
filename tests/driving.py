"""Driving the real product: a server on loopback, a visitor in Chromium, the command line."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "cfr_app"]
# On a busy machine the page still looks idle for a while after it has asked the server to run.
_NOTE_REQUESTS = """
window.answerDue = 0;
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) { window.answerDue = Date.now() + 4000; send.call(this, data); };
new MutationObserver(() => { window.answerDue = Date.now() + 100; })
    .observe(document, { subtree: true, attributeFilter: ["data-test-script-state"] });
"""


def run_command(*arguments, check=True, **keywords):
    keywords = {"cwd": ROOT, "env": with_search_path(ROOT)} | keywords
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", **keywords)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == 0 or not check, done.stderr
    return done


def run_python(code, cwd):
    subprocess.run(
        [sys.executable, "-c", code],
        cwd=cwd,
        env=with_search_path(ROOT, ROOT / "tests", ROOT / "tests/cfr_app"),
        check=True,
    )


def with_search_path(*folders):
    return {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, folders))}


def assert_healthy(app):
    assert not app.exception, app.exception
    assert not app.error, [error.value for error in app.error]
    return app


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class Server:
    def __init__(self, command=COMMAND, cwd=ROOT, port=None, **environment):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = port or probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = subprocess.Popen(
            [*command, "--no-browser", "--port", str(self.port)],
            cwd=cwd,
            env={**os.environ, **environment},
            stdout=subprocess.DEVNULL,
        )

    def _answers(self):
        assert self.process.poll() is None, "the server exited"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def __enter__(self):
        wait_until(self._answers)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


@contextmanager
def loopback_browser(executable):
    """Chromium, unable to reach any other host."""
    from playwright.sync_api import sync_playwright

    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=flags)


class Dashboard:
    """One visitor. ``page`` is Playwright's; the methods wait until Streamlit has finished drawing."""

    def __init__(self, browser, url, width=1440, height=900, dark=False):
        self.url = url
        self.context = browser.new_context(
            viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
        )
        self.context.set_default_timeout(120_000)
        self.context.on("request", self._note)
        self.context.add_init_script(_NOTE_REQUESTS)
        self.outside_requests = []
        self.page = self.context.new_page()

    def _note(self, request):
        if not request.url.startswith(("http://127.0.0.1", "blob:", "data:", "file:")):
            self.outside_requests.append(request.url)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()

    def settle(self, allow_errors=False):
        self.page.wait_for_timeout(350)  # widgets send their value after a short delay
        self.page.wait_for_function(
            """() => Date.now() > window.answerDue
                && document.querySelector('[data-test-script-state="notRunning"] h1')
                && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')
                && [...document.querySelectorAll('[data-testid="stPlotlyChart"]')]
                    .every(c => c.querySelector('.main-svg'))"""
        )
        errors = self.page.locator('[data-testid="stException"], [data-testid="stAlertContentError"]')
        assert allow_errors or not errors.count(), errors.all_inner_texts()
        return self

    def open(self, name=""):
        self.page.goto(f"{self.url}/{name}")
        return self.settle()

    def go_to(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
        self.page.get_by_role("heading", level=1).wait_for()
        return self.settle()

    def click(self, text, nth=0, **settle):
        self.page.locator("button:visible, summary:visible, label:visible").filter(
            has=self.page.get_by_text(text, exact=True)
        ).nth(nth).click()
        return self.settle(**settle)

    def select(self, label, option):
        box = self.page.get_by_test_id("stSelectbox").filter(has=self.page.get_by_text(label, exact=True))
        box.get_by_role("combobox").click()
        box.get_by_role("combobox").fill(option)
        self.page.get_by_role("option").filter(has_text=option).first.click()
        return self.settle()

    def slide(self, label, steps):
        """Move a slider by this many steps; negative is to the left."""
        slider = self.page.get_by_test_id("stSlider").filter(has=self.page.get_by_text(label, exact=True))
        for _ in range(abs(steps)):
            slider.get_by_role("slider").press("ArrowRight" if steps > 0 else "ArrowLeft")
        return self.settle()

    def upload(self, path, nth=0, **settle):
        box = self.page.locator("input[type=file]").nth(nth).element_handle()
        box.set_input_files(path)
        # A page that has taken the file draws a new, empty box.
        self.page.wait_for_function("box => !box.isConnected", arg=box)
        return self.settle(**settle)

    def download(self, text, nth=0):
        with self.page.expect_download() as started:
            self.page.locator("button:visible").filter(has_text=re.compile(f"{re.escape(text)}$")).nth(
                nth
            ).click()
        return Path(started.value.path()).read_bytes()

    def plots(self):
        """The traces of every figure, as one text each."""
        return self.page.evaluate(
            "[...document.querySelectorAll('.js-plotly-plot')].map(p => JSON.stringify(p.data))"
        )

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    def screenshot(self, path):
        """The whole page: Streamlit scrolls inside a container, so the window is stretched to fit it."""
        size = self.page.viewport_size
        height = self.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight")
        self.page.set_viewport_size({**size, "height": height})
        self.page.wait_for_timeout(600)
        self.page.screenshot(path=path)
        self.page.set_viewport_size(size)
