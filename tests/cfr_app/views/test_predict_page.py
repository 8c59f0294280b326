import pytest
from driving import assert_healthy, run_command


def typed(app, text):
    return assert_healthy(app.text_area("predict.formulas.False").set_value(text).run())


def cards(app):
    return {metric.label: metric.value for metric in app.metric}


def headings(app):
    return " ".join(heading.value for heading in app.subheader).replace("\\", "")


def test_an_answer_comes_in_a_chemists_order(open_page):
    app = typed(open_page("predict"), "Nb3Sn")
    assert list(cards(app))[:3] == ["Measured Tc", "Chance it superconducts", "Tc if it does"]
    assert "the model, which trained on it, gives" in headings(app)
    assert "NaCl is not expected to superconduct" in headings(typed(app, "NaCl"))
    assert "Tc if it does" not in cards(app)
    assert "no bilayer nickelate in the data" in headings(typed(app, "La3Ni2O7"))
    assert cards(app)["Chance it superconducts"] == "Unknown"


def test_a_hydride_is_led_to_its_model_with_a_pressure(open_page):
    app = typed(open_page("predict"), "LaH10")
    app.number_input("predict.value.Pressure (GPa)").set_value(170.0).run()
    assert_healthy(next(button for button in app.button if "hydride model" in button.label).click().run())
    assert app.dataframe[0].value["Pressure (GPa)"].tolist() == [170]
    assert 200 < float(cards(app)["Predicted Tc"].split()[0]) < 300


def test_any_row_of_a_long_list_can_be_explained(open_page):
    app = typed(open_page("predict"), "\n".join(f"Nb{n}Ti{1000 - n}" for n in range(2, 700)))
    assert "Why Nb₆₅₀Ti₃₅₀" in headings(
        assert_healthy(app.text_input("predict.find").set_value("Ti35Nb65").run())
    )
    assert "not in the list" in app.text_input("predict.find").set_value("MgB2").run().error[0].value


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("MgB2", "Why MgB₂"),
        ("La-Sr-Cu-O", "Reports in La–Sr–Cu–O"),
        ("Ba1-xKxFe2As2", "Along Ba"),
        ("YBa2Cu3O7-x", "Why YBa"),
    ],
)
def test_the_search_box_leads_to_predict(open_page, text, heading):
    app = open_page("home")
    app.text_input[0].set_value(text)
    assert heading in headings(assert_healthy(app.button[0].click().run()))


def test_the_command_says_the_same():
    done = run_command("predict", "NaCl", "La3Ni2O7", "LaH10", "Ca")
    for words in (
        "not expected to superconduct",
        "no bilayer nickelate",
        "needs a pressure",
        "pressure only",
    ):
        assert words in done.stdout
    assert "--pressure" in done.stderr
    assert "Nb3Sn" in run_command("predict", "Nb-Sn").stdout
