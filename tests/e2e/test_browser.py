"""Whole journeys in Chromium, against a real server."""

import contextlib
import re

import psutil
import pytest
from driving import Dashboard, Server, wait_until

from cfr_app.ui.page import PAGES


def rmse(visitor):
    return visitor.page.get_by_test_id("stMetricValue").first.inner_text()


def test_upload_fit_predict_and_export(dashboard, browser, shared_data, tmp_path):
    dashboard.open("data").upload(shared_data / "hydrides/tc.csv").go_to("Fit")
    dashboard.page.get_by_role("heading", name="Learning curve").wait_for(timeout=180_000)
    before = rmse(dashboard.settle().click("Accuracy")), dashboard.plots()
    dashboard.slide("Depth", 3)
    assert rmse(dashboard) != before[0]
    assert dashboard.plots() != before[1]
    assert dashboard.download("SVG").startswith(b"<svg")
    assert dashboard.download("PNG").startswith(b"\x89PNG")
    dashboard.click("Add to report").click("Add to report", nth=1)

    dashboard.click("Predict with it").click("Add to report", nth=1)
    dashboard.go_to("Report").click("Present")
    dashboard.page.keyboard.press("ArrowRight")
    dashboard.page.get_by_role("heading", name="Nine in ten of").wait_for()
    assert not dashboard.page.get_by_test_id("stSidebar").is_visible()
    dashboard.page.keyboard.press("Escape")
    for title in ("One", "Two"):
        dashboard.settle().page.get_by_role("textbox", name="Report title").fill(title)
        dashboard.page.keyboard.press("Enter")
    dashboard.settle().page.get_by_role("textbox", name="Caption").first.fill("Typed just before the click")
    (path := tmp_path / "report.html").write_bytes(dashboard.download("HTML"))
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(path.as_uri())
        assert [plot.locator(".point").count() > 0 for plot in page.locator(".js-plotly-plot").all()] == [
            True
        ] * 3
        assert page.inner_text("h1") == "Two"
        assert "Typed just before the click" in page.inner_text("body")
        assert "Items 1, 2. Data: tc.csv" in page.inner_text("body")
        assert page.inner_text("body").count("depth 5") == 2

    (workspace := tmp_path / "work.tcx").write_bytes(dashboard.click("Workspace").download("Save workspace"))
    fitted = rmse(dashboard.open("fit"))
    with Dashboard(browser, dashboard.url) as other:
        assert "tc.csv" not in other.open("fit").text
        other.open("report").click("Workspace").upload(workspace)
        assert rmse(other.go_to("Fit")) == fitted
    assert dashboard.outside_requests == []


def test_markup_in_a_table_stays_text(dashboard, tmp_path):
    name = "![](http://host/x) **y** <b>z</b> :red[a] $x$"
    (path := tmp_path / "t.csv").write_text(
        f"x,{name}\n" + "".join(f"{i * i % 17},{i / 3}\n" for i in range(40))
    )
    assert name in dashboard.open("data").upload(path).text.replace("\u2060", "")
    assert (
        f"Measured {name}"
        in dashboard.go_to("Fit").click("Accuracy").page.locator(".xtitle").first.text_content()
    )
    assert dashboard.outside_requests == []


@pytest.mark.parametrize("name", ["predict", "fit", "report"])
def test_a_direct_link_works_on_a_cold_server(browser, name):
    with Server() as cold, Dashboard(browser, cold.url) as visitor:
        assert visitor.open(name).plots()
        links = visitor.page.get_by_test_id("stSidebarNavLink").all_inner_texts()
        assert [link.split("\n")[-1] for link in links] == [title for title, _ in PAGES.values()]
        listening = [
            c.laddr.ip for c in psutil.Process(cold.process.pid).net_connections() if c.status == "LISTEN"
        ]
        assert listening == ["127.0.0.1"]


def test_a_study_survives_page_changes_a_reload_and_a_restart(browser, shared_data, tmp_path):
    with Server(TC_EXPLORER_HOME=str(tmp_path)) as first, Dashboard(browser, first.url) as visitor:
        visitor.open("data").upload(shared_data / "extrapolation/yacht.csv")
        visitor.go_to("Extrapolation").click("Run study")
        wait_until(lambda: list(tmp_path.rglob("*.piece")))
        workers = psutil.Process(first.process.pid).children(recursive=True)
        first.process.kill()
        wait_until(lambda: not any(map(is_working, workers)))
        assert workers
        assert not list(tmp_path.rglob("result.study.item"))

        with Server(port=first.port, TC_EXPLORER_HOME=str(tmp_path)):
            visitor.open("extrapolation").go_to("Home").page.reload()
            wait_until(lambda: list(tmp_path.rglob("result.study.item")))
            assert "Your study: yacht.csv, medians of 4 runs" in visitor.settle().go_to("Extrapolation").text

            assert "Stale" in visitor.click("The paper's 100 runs").text
            visitor.click("Run study").page.get_by_text(re.compile("Fitting models")).wait_for()
            visitor.click("Cancel").page.get_by_text("Cancelled.").wait_for()


def is_working(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_five_visitors_at_once_each_get_their_own_results(browser, tmp_path):
    with Server(TC_EXPLORER_HOME=str(tmp_path)) as server, contextlib.ExitStack() as stack:
        visitors = [stack.enter_context(Dashboard(browser, server.url)) for _ in range(5)]
        for number, visitor in enumerate(visitors, 1):
            rows = "".join(
                f"{i % 37 / 37},{i % 11 / 11},{number * (i % 37 + i % 5)}\n" for i in range(300 * number)
            )
            (path := tmp_path / f"lab-{number}.csv").write_text(f"a,b,target\n{rows}")
            visitor.open("data").upload(path)
        # Four queue studies, more than may run at once, while all of them fit together.
        for visitor in visitors[:4]:
            visitor.go_to("Extrapolation").click("The paper's 100 runs").click("Run study")
        for visitor in visitors:
            visitor.page.get_by_test_id("stSidebarNav").get_by_text("Fit", exact=True).click()
        for number, visitor in enumerate(visitors, 1):
            verdict = visitor.page.get_by_text(re.compile("against .* for the mean")).first.inner_text()
            assert f"lab-{number}.csv: {300 * number:,} rows" in visitor.text
            spread = float(re.search(r"against ([\d.]+)", verdict)[1])
            assert spread == pytest.approx(10.8 * number, rel=0.05)
            visitor.page.close()
        assert len(list(tmp_path.glob("visitors/*/jobs/study/request"))) == 4
