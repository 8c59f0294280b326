import io

import numpy as np
import pandas as pd
import pytest

from cfr_core import InputError
from cfr_core.datasets import build_dataset, suggest_recipe
from cfr_core.datasets.recipe import literature_rows
from cfr_core.figures.numbers import figure_numbers
from cfr_core.figures.planning import progress_figure, replay_figure, space_figure
from cfr_core.planning import Listed, Logbook, Mixtures, Range, Space, Template, default_space, replay
from cfr_core.planning.landscape import Shape, landscape
from cfr_core.tables import open_table, to_csv

DOME = "formula,Pressure (GPa),Tc (K)\nBaFe2As2,0,<1.8\n" + "".join(
    f"Ba{1 - x:.2f}K{x:.2f}Fe2As2,{row % 2},{38 - 100 * (x - 0.45) ** 2:.1f}\n"
    for row, x in enumerate([0.1, 0.15, 0.2, 0.25, 0.3, 0.6, 0.7, 0.8, 0.9, 0.95])
)
PRESSURE = "Pressure (GPa)"


def dataset_of(content):
    table = open_table(content)
    return build_dataset(table, suggest_recipe(table))


@pytest.fixture(scope="module")
def table():
    return Logbook.of(dataset_of(DOME.encode()))


@pytest.fixture(scope="module")
def started(table):
    return table.started(table.plan(default_space(table)).batch)


@pytest.fixture(scope="module")
def book(started):
    return started.with_results({11: "38,5 K", 12: "<4.2", 13: "Failed", 14: ">20", 15: ""})


def test_results_of_every_kind_enter_the_next_batch(started, book):
    assert book.sheet()["Tc (K)"][11:].tolist() == ["38.5", "<4.2", "failed", ">20", "in progress"]
    _, values, below = book.measured()
    assert values[-3:].tolist() == [38.5, 4.2, 20] and below.sum() == 2
    assert book.progress("max")[["round", "best"]].values.tolist() == [[0, 35.8], [1, 38.5]]
    assert book.progress("min")["best"].tolist() == [1.8, 1.8]
    for earlier in (started, book):
        assert earlier.plan(default_space(earlier)).batch.merge(earlier.samples).empty


@pytest.mark.parametrize("typed", ["9-10", "not SC", "-3", "5 GPa", "1e99", ">", "soon"])
def test_an_unclear_result_is_refused(started, typed):
    with pytest.raises(InputError, match=r"Write a number|Give it in K"):
        started.with_results({11: "9", 12: typed})


def test_the_sheet_reads_back_however_it_is_saved(table, started, book):
    sheet, workbook = book.sheet(), io.BytesIO()
    sheet.to_excel(workbook, index=False)
    german = sheet.assign(**{"Tc (K)": sheet["Tc (K)"].str.replace(".", ",")}).to_csv(
        sep=";", decimal=",", index=False
    )
    for content in (to_csv(sheet), workbook.getvalue(), german.encode()):
        for earlier in (table, started, book):
            pd.testing.assert_frame_equal(earlier.updated_from(open_table(content)).sheet(), sheet)
    as_data = dataset_of(to_csv(sheet))
    assert (as_data.target_label, as_data.target.max(), len(as_data.bounds)) == ("Tc (K)", 38.5, 2)


def test_an_old_sheet_loses_nothing_and_a_short_one_adds(started, book):
    assert book.updated_from(open_table(to_csv(started.sheet()))).sheet().equals(book.sheet())
    formula, pressure = book.samples.iloc[15]
    typed = f"formula,P (kbar),Tc\n{formula},{10 * pressure},31\nKFe2As2,0,3.8\n"
    assert book.updated_from(open_table(typed.encode())).sheet()["Tc (K)"][15:].tolist() == ["31", "3.8"]
    with pytest.raises(InputError, match="Line 3"):
        book.updated_from(open_table(typed.replace("3.8", "maybe").encode()))


@pytest.mark.parametrize(
    ("chemistry", "pressure", "shape", "measured"),
    [
        (Template("Ba1-xKxFe2As2"), Range(0, 0), Shape.CURVE, 6),
        (Template("Ba1-xKxFe2As2"), Range(0, 2), Shape.MAP, 11),
        (Mixtures(dict.fromkeys(["Fe", "As", "K"], (0, 100)), 10), Range(0, 0), Shape.TRIANGLE, 0),
        (Listed(pd.DataFrame({"formula": ["FeSe", "LiFeAs", "KFe2As2"]})), Range(0, 0), Shape.PROJECTION, 11),
    ],
)
def test_the_picture_suits_the_space(table, chemistry, pressure, shape, measured):
    space = Space(chemistry, {PRESSURE: pressure})
    plan = table.plan(space, n=2)
    view = landscape(table, space, plan)
    assert (view.shape, len(view.measured.places)) == (shape, measured)
    for uncertainty in (False, True):
        numbers = figure_numbers(space_figure(view, uncertainty))
        assert numbers["Tc (K)"][:2].tolist() == plan.batch["value"].tolist()
    if "x" in numbers:
        potassium = numbers["formula"].str.extract(r"K([0-9.]+)")[0].astype(float).dropna()
        np.testing.assert_allclose(numbers["x"][potassium.index], potassium, atol=0.007)


def test_added_literature_teaches_but_is_not_the_labs_own():
    table = open_table(b"formula,Tc (K)\nNb10Ti90,3.5\nNb15Ti85,5\n")
    book = Logbook.of(build_dataset(table, suggest_recipe(table, literature=literature_rows(system="Nb-Ti"))))
    plan = book.plan(Space(Template("Nb1-xTix")))
    assert (len(book.sheet()), plan.best) == (2, 1) and plan.batch["nearest"].max() <= 1
    assert plan.batch["value"].max() > 9


def test_progress_and_replay_figures_give_their_numbers(book):
    assert figure_numbers(progress_figure(book, "max"))["Best Tc (K)"].tolist() == [35.8, 38.5]
    x = np.linspace(0, 1, 24)[:, None]
    numbers = figure_numbers(replay_figure(replay(x, np.sin(4 * x), runs=2)))
    assert numbers.iloc[-1].tolist() == pytest.approx([14, 100, 100, 100])
