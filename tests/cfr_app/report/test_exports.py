import io
import zipfile
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from driving import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pptx import Presentation
from streamlit.testing.v1 import AppTest

from cfr_app.report.content import Entry, Report
from cfr_app.report.deck import to_deck
from cfr_app.report.footer import footer_text
from cfr_app.report.glossary import explained
from cfr_app.report.numbers import to_zip
from cfr_app.report.pictures import slide_picture
from cfr_app.report.web_page import to_html
from cfr_core import InputError
from cfr_core.datasets import load_dataset
from cfr_core.figures.numbers import figure_numbers
from cfr_core.figures.parity import parity
from cfr_core.storage import load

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
    title, figure, table, methods = Presentation(io.BytesIO(to_deck(REPORT))).slides
    assert title.shapes.title.text == MARKUP
    assert figure.shapes[-1].image.size[0] > 2000
    assert table.shapes[-1].table.cell(1, 0).text == "=1+1"
    assert "seed 7" in methods.shapes[1].text
    assert "Moscato" in methods.shapes[1].text


def test_a_deck_without_a_browser_gets_a_plain_message(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "no-browser"))
    with pytest.raises(InputError, match="needs Chrome or Chromium"):
        to_deck(REPORT)


def test_reordering():
    assert [entry.id for entry in REPORT.moved("b", -1).entries] == ["b", "a"]
    assert REPORT.moved("a", -1).entries[0].id == "a"


def picture(image, kind="PNG", **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def slides(*entries):
    return list(Presentation(io.BytesIO(to_deck(Report("Talk", entries)))).slides)


def cells(slide):
    (table,) = (shape.table for shape in slide.shapes if shape.has_table)
    return [[cell.text for cell in row.cells] for row in table.rows]


def test_a_table_slide_shows_the_answers_first_and_rounded():
    own = {f"own {number}": "x" for number in range(9)}
    table = pd.DataFrame({**own, "Formula": ["LaH10", "MgB2"], "Tc (K)": [253.123456, 38.987654]})
    entry = Entry("a", "Found", table=table, footer="At 170 GPa", slide_columns=("Formula", "Tc (K)", "Gone"))
    _, slide = slides(entry)
    assert cells(slide) == [["Formula", "Tc (K)"], ["LaH₁₀", "253.1"], ["MgB₂", "39.0"]]
    assert "At 170 GPa" in [shape.text for shape in slide.shapes if shape.has_text_frame]
    page = to_html(Report("Talk", (entry,))).decode()
    assert page.index("<th>Formula") < page.index("<th>own 0")


WORDS = st.builds(str.__mul__, st.sampled_from(["", "a word ", "line\n", "x" * 40]), st.integers(0, 300))


@settings(max_examples=15)
@given(WORDS, WORDS, WORDS, st.sampled_from(["text", "picture", "table"]))
def test_however_long_the_texts_nothing_on_a_slide_is_covered_or_lost(title, caption, footer, kind):
    body = {
        "text": {},
        "picture": {"picture": picture(Image.new("RGB", (30, 20)))},
        "table": {"table": pd.DataFrame({"A long name " * 3: ["a cell " * 30] * 20, "n": 1.5})},
    }[kind]
    _, slide = slides(Entry("a", title, caption, footer=footer, **body))
    boxes = [
        (shape.left, shape.top, shape.left + shape.width, shape.top + shape.height) for shape in slide.shapes
    ]
    assert max(box[3] for box in boxes) <= 7.5 * 914_400
    for first, second in combinations(boxes, 2):
        assert any(min(first[i + 2], second[i + 2]) <= max(first[i], second[i]) for i in (0, 1))
    if kind == "picture":
        assert slide.shapes[-1].height > 3.5 * 914_400
        assert slide.shapes[-1].width / slide.shapes[-1].height == pytest.approx(1.5)
    assert caption in slide.notes_slide.notes_text_frame.text


def test_methods_fill_one_closing_slide_and_stand_whole_in_the_notes():
    entries = [
        Entry(str(n), "T", methods=f"Data: one table. Model {n} had {'a setting, ' * 60}and no more.")
        for n in range(30)
    ]
    *shown, closing = slides(*entries)
    assert len(shown) == 31
    assert closing.shapes[1].text.count("Data: one table") == 1
    assert closing.shapes[1].top + closing.shapes[1].height < 7.5 * 914_400
    for entry, slide in zip(entries, shown[1:], strict=True):
        assert entry.methods in slide.notes_slide.notes_text_frame.text


def test_the_notes_master_is_listed_where_the_standard_puts_it():
    deck = Presentation(io.BytesIO(to_deck(Report("Talk", (Entry("a", "Text"),)))))
    first, second, third = list(deck.element)[:3]
    assert [part.tag.split("}")[1] for part in (first, second, third)] == [
        "sldMasterIdLst",
        "notesMasterIdLst",
        "sldIdLst",
    ]
    assert deck.part.related_part(*second[0].attrib.values()) is deck.notes_master.part


def test_text_and_pictures_reach_every_export():
    text = Entry("t", "Next", "Make LaBH8", footer="Our plan")
    report = Report("Talk", (text, replace(text, id="p", picture=picture(Image.new("RGB", (3, 2))))))
    page, archive = to_html(report).decode(), zipfile.ZipFile(io.BytesIO(to_zip(report)))
    assert (page.count("Make LaBH8"), page.count("Our plan"), page.count('<img alt="Next"')) == (2, 2, 1)
    assert archive.namelist() == ["methods.txt"]
    assert archive.read("methods.txt").count(b"Next\nMake LaBH8\nOur plan") == 2


def test_pictures_are_shown_as_their_makers_meant():
    def shown(*arguments, **options):
        return Image.open(io.BytesIO(slide_picture(picture(*arguments, **options))))

    (exif := Image.Exif())[0x0112] = 6  # the camera was held upright
    photo = shown(Image.new("RGB", (40, 20)), "JPEG", exif=exif)
    assert (photo.size, dict(photo.getexif())) == ((20, 40), {})
    micrograph = shown(Image.fromarray(np.array([[1000, 3000, 5000]], np.uint16)), "TIFF")
    assert np.asarray(micrograph)[0, :, 0].tolist() == [0, 127, 255]
    assert shown(Image.new("RGBA", (1, 1))).getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize(
    "content", [b"", b"<svg/>", picture(Image.effect_noise((60, 60), 50))[:500]], ids=len
)
def test_what_is_no_picture_gets_a_plain_message(content):
    with pytest.raises(InputError, match="damaged or of another kind"):
        slide_picture(content)


def test_a_footer_names_the_data_and_its_filters(tmp_path):
    (path := tmp_path / "lab.csv").write_text("formula,Tc (K)\nMgB2,39\nNb3Sn,18\nNbN,16\nYBa2Cu3O7,92\n")
    dataset = load_dataset(path, without_elements=("Cu",), target_max=20.0)
    assert footer_text([dataset, "", "At 0 GPa.", "Films"]) == (
        "Data: lab.csv, 2 rows (without Cu; Tc ≤ 20 K) · At 0 GPa · Films"
    )


def test_a_figure_stored_by_the_first_release_keeps_its_numbers():
    stored = load(ROOT / "tests/fixtures/format-1.tcx", "workspace")["report"]
    numbers = Report.from_stored(stored).entries[0].numbers()
    assert (list(numbers), numbers["y: Rows"].sum()) == (["series", "x: Tc (K)", "y: Rows"], 62)
    cells = go.Figure(go.Heatmap(x=[0, 2, 4], y=["a"], z=np.array([[7, np.nan]]), name="<b>n</b>"))
    found = Entry("a", "", figure_json=cells.to_json()).numbers()
    assert found.to_dict("records") == [{"series": "n", "x": 1, "y": "a", "z": 7}]


def test_a_slide_gets_the_finding_and_the_footer_but_not_the_hint():
    def script():
        import pandas as pd
        import streamlit as st

        from cfr_app.ui.display import show_table
        from cfr_app.ui.report import current_report

        texts = {"finding": "LaH10 reaches 253 K", "footer": ["At 170 GPa"], "hint": "Click a row"}
        show_table(pd.DataFrame({"Tc (K)": [253]}), "Topic", "A caption", "Methods", **texts)
        st.session_state["report"] = current_report()

    app = AppTest.from_function(script, default_timeout=60).run()
    assert "Click a row" in app.caption[0].value
    report = app.button[0].click().run().run().session_state["report"]
    (entry,) = report.entries
    assert (entry.title, entry.caption, entry.footer) == ("LaH10 reaches 253 K", "A caption", "At 170 GPa")
    assert "Click" not in str(vars(entry))


def test_a_term_is_explained_once():
    first = explained(Entry("a", "The AUC is 0.9", "A map."), Report())
    assert first.caption == "A map. AUC is 1 for a perfect ranking and 0.5 for guessing."
    assert explained(Entry("b", "AUC of a sauce", "Again."), Report(entries=(first,))).caption == "Again."
