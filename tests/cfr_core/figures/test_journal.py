import re

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from printed_page import PrintedPage

from cfr_app.report.images import images
from cfr_core import InputError
from cfr_core.figures.export.journal import figure_labels, fitting_columns, journal_figure
from cfr_core.figures.numbers import figure_numbers
from cfr_core.figures.parity import parity
from cfr_core.figures.periodic_table import periodic_table
from cfr_core.figures.style import plain

MANY = parity(np.arange(3000.0), np.arange(3000.0))


def test_a_pdf_has_the_columns_width_real_text_and_no_bitmap(chromium):
    (pdf,) = images([journal_figure(MANY, 1, height_mm=60)], "pdf")
    box = re.search(rb"/MediaBox \[0 0 (\S+) (\S+)\]", pdf).groups()
    assert [float(points) * 25.4 / 72 for points in box] == pytest.approx([86, 60], abs=0.3)
    assert b"/ToUnicode" in pdf
    assert b"/Subtype /Image" not in pdf


def test_labels_are_edited_as_text_with_subscripts_and_the_original_stays():
    assert figure_labels(MANY) == ["Measured Tc (K)", "Predicted Tc (K)"]
    printed = journal_figure(MANY, title="<i>a</i>^{2}", labels={"Measured Tc (K)": "T_{c} < 5"})
    assert printed.layout.xaxis.title.text == "T<sub>c</sub> &lt; 5"
    assert printed.layout.title.text == "<b>&lt;i&gt;a&lt;/i&gt;<sup>2</sup></b>"
    assert "T_{c} < 5" in figure_labels(printed)
    assert MANY.layout.xaxis.title.text == "Measured Tc (K)"


def test_a_crowded_figure_opens_in_two_columns():
    assert (fitting_columns(MANY), fitting_columns(periodic_table({"O": 4379}, "Rows"))) == (1, 2)
    with pytest.raises(InputError, match="columns is 3"):
        journal_figure(MANY, 3)


@pytest.fixture(scope="module")
def printed_page(browser):
    with PrintedPage(browser) as page:
        yield page


NAMES = st.lists(
    st.text("abcde <&", min_size=1, max_size=90).map(plain), min_size=1, max_size=25, unique=True
)


@settings(max_examples=12)
@given(NAMES)
def test_names_of_any_length_stay_on_the_page_at_full_size(printed_page, names):
    bars = go.Figure(go.Bar(y=names, x=np.arange(len(names)), orientation="h"))
    found = printed_page.measure(journal_figure(bars, 1, title="A title " * 12))
    assert (found["cut"], min(found["points"])) == ([], pytest.approx(8, abs=0.01))


def test_the_numbers_of_a_parity_plot_are_its_rows():
    figure = parity(np.array([39.0, 18]), np.array([35.0, 20]), ["MgB2\nBatch: 7", "Nb3Sn"])
    assert figure_numbers(figure).to_dict("list") == {
        "Sample": ["MgB2", "Nb3Sn"],
        "Details": ["Batch: 7", ""],
        "Measured Tc (K)": [39, 18],
        "Predicted Tc (K)": [35, 20],
        "Measured − predicted (K)": [4, -2],
    }
