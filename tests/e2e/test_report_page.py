"""Editing, presenting and exporting in Chromium."""

import io
import re

import pytest
from driving import Dashboard, Server
from PIL import Image
from playwright.sync_api import expect
from pptx import Presentation

# Whatever the page sends, it sends late, as on a slow network.
_SLOW_LINE = """
const sendNow = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) { setTimeout(() => sendNow.call(this, data), 700); };
"""


def box(page, name, nth=0):
    return page.get_by_role("textbox", name=name, exact=True).nth(nth)


@pytest.fixture
def author(dashboard):
    """A visitor on the Report page, with a figure and two slides of text."""
    dashboard.open("data").click("Add to report").go_to("Report")
    return dashboard.click("Add a text slide").click("Add a text slide")


def test_no_edit_is_lost(author):
    page, second = author.page, author.context.new_page()
    second.goto(f"{author.url}/report")
    box(second, "Caption").wait_for()
    page.bring_to_front()
    page.evaluate(f"() => {{{_SLOW_LINE}}}")

    box(page, "Caption").fill("Typed just before leaving")
    page.get_by_test_id("stSidebarNav").get_by_text("Data", exact=True).click()
    page.get_by_role("heading", name="Data", exact=True).wait_for()
    # The other tab still shows the old caption. It redraws, and stores only what is typed in it.
    second.bring_to_front()
    box(second, "Footer").fill("From the second tab")
    second.get_by_text("Up", exact=True).last.click()
    expect(box(second, "Caption")).to_have_value("Typed just before leaving", timeout=60_000)

    page.bring_to_front()
    author.settle().go_to("Report").click("PowerPoint deck")
    page.get_by_text("Download the deck").wait_for()
    box(author.settle().page, "Title of item 1").fill("Typed just before the download")
    slide = Presentation(io.BytesIO(author.download("Download the deck"))).slides[1]
    assert [shape.text for shape in slide.shapes if shape.has_text_frame] == [
        *("Typed just before the download", "From the second tab", "1", "Typed just before leaving")
    ]

    second.bring_to_front()
    box(second, "Title of item 1").fill("Stored without leaving the box")
    second.get_by_text(re.compile("This replaced .*Typed just before the download")).wait_for()
    assert (
        box(author.open("report").page, "Title of item 1").input_value() == "Stored without leaving the box"
    )


def test_a_removal_is_undone_and_a_clicker_drops_no_key(author, tmp_path):
    page = author.page
    Image.new("RGB", (40, 30), "teal").save(tmp_path / "Our furnace.png")
    author.upload(tmp_path / "Our furnace.png").click("Remove").click("Remove").click("Undo").click("Undo")
    assert "median" in box(page, "Title of item 1").input_value()

    page.evaluate(f"() => {{{_SLOW_LINE}}}")
    page.get_by_role("button", name="Present").click()
    page.keyboard.press("PageDown")  # before the slides have come
    page.locator(".slide-number:visible").wait_for()
    keys = {"Space": 3, "ArrowRight": 4, "PageDown": 4, "PageUp": 3, "Home": 1, "ArrowLeft": 1, "End": 4}
    for key, slide in keys.items():
        page.keyboard.press(key)
        assert page.locator(".slide-number:visible").all_inner_texts() == [f"{slide} / 4"]
    assert page.get_by_role("heading", name="Our furnace").is_visible()
    page.keyboard.press("Escape")
    box(page, "Report title").press("Space")
    assert len(box(page, "Report title").input_value()) == len("Tc Explorer report ")


def test_a_figure_for_a_journal_needs_no_browser_on_the_server(browser, tmp_path):
    with Server(BROWSER_PATH=str(tmp_path / "none")) as server, Dashboard(browser, server.url) as visitor:
        page = visitor.open("data").page
        (plot := page.locator(".js-plotly-plot").first).hover()
        toolbar = plot.locator(".modebar").bounding_box()
        caption = page.locator(".st-key-figure-histogram [data-testid=stCaptionContainer] p").bounding_box()
        assert caption["y"] + caption["height"] <= toolbar["y"]
        assert toolbar["y"] + toolbar["height"] <= plot.bounding_box()["y"] + 1

        box(visitor.click("For a journal").page, "Label 1").fill("T_{c} <K>")
        page.keyboard.press("Enter")
        svg = visitor.settle().download("Vector SVG").decode()
        assert 'width="86.0mm"' in svg
        assert re.search(r">c</tspan>.* &lt;K&gt;</text>", svg)
        png = Image.open(io.BytesIO(visitor.click("178 mm").download("PNG, 600 dpi")))
        assert (round(png.info["dpi"][0]), round(png.width / 600 * 25.4)) == (600, 178)
        assert page.get_by_role("button", name="PDF").first.is_disabled()
