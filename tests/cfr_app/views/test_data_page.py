import pytest
from driving import assert_healthy, run_command

SHEET = "Sample,formula,Tc (K),Anneal (°C)\n" + "".join(
    f"S{n},Nb{n}Ti,{9 + n / 10},{600 + 7 * n}\n" for n in range(2, 14)
)


def upload(app, text, name="lab.csv"):
    return app.file_uploader[0].set_value((name, text.encode(), "text/csv")).run()


def labelled(widgets, label):
    return next(widget for widget in widgets if label in widget.label)


def said(app):
    return (
        " ".join(part.value for part in [*app.caption, *app.warning]).replace("\\", "").replace("\u2060", "")
    )


@pytest.fixture
def app(open_page):
    return assert_healthy(upload(open_page("data"), SHEET))


def test_the_page_says_what_it_understood(app):
    assert_healthy(upload(app, SHEET + "S14,Cu,no,700\nS15,MgB2,3900,800\n"))
    assert "Target: Tc (K). Conditions: none. Not used, though it looks like a condition: Anneal" in said(app)
    assert said(app).count("Tc (K) is 3,900 K") == 1
    labelled(app.number_input, "not SC").set_value(0.4).run()
    limits = app.segmented_control("data.section").set_value("Upper limits").run().dataframe[0].value
    assert limits[["Sample", "Tc below (K)"]].to_numpy().tolist() == [["S14", 0.4]]


def test_a_file_without_usable_rows_replaces_nothing(app):
    assert "nickname" in upload(app, "formula,Tc\nYBCO,90\n").error[0].value
    assert app.metric[0].value == "12"
    upload(app, "formula,Tc\nYBa2Cu3O7-x,90\n")
    assert assert_healthy(labelled(app.toggle, "nominal").set_value(True).run()).metric[0].value == "1"


def test_a_corrected_sheet_keeps_the_choices_that_apply(app):
    labelled(app.selectbox, "Descriptors").set_value("magpie").run()
    labelled(app.multiselect, "Conditions").set_value(["Anneal (°C)"]).run()
    assert [metric.value for metric in upload(app, SHEET + "S14,Pb,7.2,20\n").metric][::3] == ["13", "146"]
    assert assert_healthy(upload(app, SHEET.replace("Anneal", "Growth"))).metric[3].value == "145"


def test_every_page_agrees_when_the_choices_leave_no_row(app):
    assert "No row is usable" in labelled(app.number_input, "Target from").set_value(500).run().error[0].value
    assert "No row is usable" in app.switch_page("pages/fit.py").run().error[0].value


def test_element_columns_become_a_composition_with_one_click(app):
    upload(app, "Nb,Ti,Tc\n50,50,9.5\n75,25,9.9\n")
    assert assert_healthy(labelled(app.button, "atomic").click().run()).metric[3].value == "81"


def test_a_command_says_the_same(tmp_path):
    (path := tmp_path / "lab.csv").write_text(
        SHEET + "S14,Cu,no,700\nS15,MgB2,3900,800\nS16,Pb,n/a,1\n", "utf-8"
    )
    said = run_command("fit", path, "--depth", 1, "--lowest-tested", 0.4).stderr
    for part in ("Target: Tc (K)", "condition: Anneal", "is 3,900 K", "“n/a”", "<0.4 K"):
        assert said.count(part) == 1
