import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

from cfr_app.report.content import Entry, Report
from cfr_app.report.deck import to_deck
from cfr_app.report.numbers import to_zip
from cfr_app.report.web_page import to_html
from cfr_core import InputError
from cfr_core.figures.numbers import figure_numbers
from cfr_core.figures.parity import parity

MARKUP = '</script><script>window.ran=1</script><img src="x" onerror="window.ran=1"> **x**'
FIGURE = parity(np.array([1.0, 2]), np.array([1.5, 2.5]), ["=1+1", MARKUP], "<i>y</i>", "K")
REPORT = Report(
    MARKUP,
    (
        Entry(
            "a", MARKUP, MARKUP, "Spln-CFR with seed 7.", "numpy 2", FIGURE.to_json(), figure_numbers(FIGURE)
        ),
        Entry(
            "b",
            "Table",
            "=cmd()",
            "Spln-CFR with seed 7.",
            "numpy 2",
            table=pd.DataFrame({"=name": ["=1+1", "<b>x</b>"]}),
        ),
    ),
)


def test_the_zip_holds_the_figures_numbers_as_inert_text():
    archive = zipfile.ZipFile(io.BytesIO(to_zip(REPORT)))
    figure, table = (pd.read_csv(archive.open(name)) for name in archive.namelist()[:2])
    assert figure["Predicted <i>y</i> (K)"].tolist() == [1.5, 2.5]
    assert figure["Sample"][0] == table["'=name"][0] == "'=1+1"
    assert "Items 1, 2. Spln-CFR with seed 7." in archive.read("methods.txt").decode()
    assert "Moscato" in archive.read("methods.txt").decode()


def test_markup_stays_text_in_html(browser, tmp_path):
    (path := tmp_path / "report.html").write_bytes(to_html(REPORT))
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(path.as_uri())
        assert page.locator(".point").count() == 2
        assert page.locator("h1").inner_text() == MARKUP
        assert page.locator(".xtitle").text_content() == "Measured <i>y</i> (K)"
        assert page.locator("td").last.inner_text() == "<b>x</b>"
        assert page.evaluate("window.ran") is None


def test_the_deck_has_a_slide_per_item_and_plain_text(chromium):
    title, figure, table, methods, references = Presentation(io.BytesIO(to_deck(REPORT))).slides
    assert title.shapes.title.text == MARKUP
    assert figure.shapes[1].image.size[0] > 2000
    assert table.shapes[1].table.cell(1, 0).text == "=1+1"
    assert "seed 7" in methods.shapes[1].text
    assert "Moscato" in references.shapes[1].text


def test_a_deck_without_a_browser_gets_a_plain_message(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "no-browser"))
    with pytest.raises(InputError, match="needs Chrome or Chromium"):
        to_deck(REPORT)


def test_reordering():
    assert [entry.id for entry in REPORT.moved(1, -1).entries] == ["b", "a"]
    assert REPORT.moved(0, -1).entries[0].id == "a"
