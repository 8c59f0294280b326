"""The server's memory while six visitors, each with 150,000 rows of their own, change a filter in turn.

``python benchmarks/server_memory.py [CHANGES]``. Needs Chromium.
"""

import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil
from sample_tables import table_of

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from driving import Dashboard, Server, loopback_browser

VISITORS, ROWS = 6, 150_000


def main(folder: Path, changes: int) -> None:
    with (
        loopback_browser(shutil.which("chromium")) as browser,
        Server(TC_EXPLORER_HOME=str(folder)) as server,
        ExitStack() as stack,
    ):
        process = psutil.Process(server.process.pid)
        visitors = [stack.enter_context(Dashboard(browser, server.url)) for _ in range(VISITORS)]
        for seed, visitor in enumerate(visitors):
            visitor.context.set_default_timeout(300_000)
            visitor.open("data").upload(table_of(ROWS, folder, seed)).click("Filters")
        for change in range(changes + 1):
            if change % 5 == 0:
                print(f"After {change} changes: {process.memory_info().rss / 2**20:,.0f} MB", flush=True)
            visitor = visitors[change % VISITORS]
            lowest = visitor.page.get_by_test_id("stNumberInputField").first
            lowest.fill(f"{10.01 + change / 50:.2f}")
            lowest.press("Enter")
            visitor.settle()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 50)
