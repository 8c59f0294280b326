import numpy as np
import pandas as pd
import pytest
from driving import assert_healthy, run_command, wait_until

from cfr_app.report.content import Report
from cfr_app.views.fit.work import saved_contest
from cfr_app.workspace.models import kept_models, model_key
from cfr_app.workspace.store import Store
from cfr_core import load_model
from cfr_core.datasets import load_dataset
from cfr_core.studies.holdout import Holdout


def table(size):
    a, b, c, d, noise = np.random.default_rng(0).random((5, 40))
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "strength": size * a**3 + noise}).to_csv(index=False)


def fit_page(open_page, size):
    app = open_page("data").file_uploader[0].set_value(("mine.csv", table(size).encode(), "text/csv")).run()
    return assert_healthy(app.switch_page("pages/fit.py").run())


def sentence(app):
    return next(text.value for text in app.markdown if "RMSE" in text.value).replace("\\", "")


def settings(app):
    return app.slider("fit.depth").value, app.slider("fit.knots").value, app.toggle("fit.shrinkage").value


def test_the_saved_example_is_for_the_default_data():
    assert saved_contest(Holdout(load_dataset("literature"))), "run tools/build_fit_example.py"


def test_noise_gets_no_winner_once_every_model_is_tested(open_page):
    app = fit_page(open_page, 0)
    wait_until(lambda: len(assert_healthy(app.run()).get("plotly_chart")) == 2)
    assert sentence(app).startswith("**Within the noise, the models are no better than guessing the mean")
    assert "first look" not in sentence(app)
    assert_healthy(app.segmented_control("fit.model").set_value("Blend").run())
    assert "Blend RMSE" in app.metric[0].label


def test_the_verdicts_slide_has_the_methods_of_every_model(open_page, monkeypatch, tmp_path):
    monkeypatch.setenv("TC_EXPLORER_HOME", str(tmp_path))
    next(button for button in open_page("fit").button if button.label == "Add to report").click().run()
    (entry,) = Report.from_stored(Store(next(tmp_path.rglob("work")).parent).get("report")).entries
    assert all(model in entry.methods for model in ("Spln-CFR", "Gaussian process", "the linear model"))


def test_sliders_start_from_the_choice_and_a_named_model_outlives_them(open_page, monkeypatch, tmp_path):
    monkeypatch.setenv("TC_EXPLORER_HOME", str(tmp_path))
    app = fit_page(open_page, 30)
    chosen, store = settings(app), Store(next(tmp_path.rglob("work")).parent)
    assert chosen[0] >= 1
    app.text_input("fit.name").set_value("best so far")
    next(button for button in app.button if button.label == "Keep").click().run()
    [named] = [slot for slot, label in kept_models(store).items() if label == "best so far"]
    key = model_key(store, named)
    assert settings(app.segmented_control("fit.settings").set_value("paper").run()) == (5, 5, False)
    assert settings(app.slider("fit.depth").set_value(2).run()) == (2, 5, False)
    assert app.segmented_control("fit.settings").value == "own"
    assert model_key(store, named) == key != model_key(store, "spln-cfr")
    assert settings(app.segmented_control("fit.settings").set_value("chosen").run()) == chosen
    app.segmented_control("fit.section").set_value("Equation").run()
    assert_healthy(app.segmented_control("fit.compact").set_value(3).run())
    assert any("3 features give" in text.value for text in app.markdown)

    (store.work / "table.upload.item").write_bytes(b"damaged")
    app.segmented_control("fit.section").set_value("Verdict").run().run()
    [mine] = [slot for slot, label in kept_models(store).items() if label.endswith("mine.csv")]
    assert model_key(store, mine) == model_key(store, named) == key


def test_the_command_gives_a_verdict_and_an_equation_of_the_saved_model(tmp_path):
    data, model, source = (tmp_path / name for name in ("t.csv", "m.tcmodel", "fit.py"))
    data.write_text(table(30))
    done = run_command("fit", data, "--no-contest", "--save", model, "--equation", source)
    assert done.stdout.startswith("Spln-CFR is best")
    assert "Cross-validation chose" in done.stderr
    exec(source.read_text(), names := {})
    rows = pd.DataFrame(np.random.default_rng(1).uniform(-1, 1, (50, 4)), columns=list("abcd"))
    assert names["predict"](rows.to_numpy()) == pytest.approx(
        load_model(model).answer(rows)["value"], abs=1e-9
    )
    run_command("fit", data, "--no-contest", "--depth", 1, "--save", model)
    assert repr(load_model(model).model) == "SplineCFR(depth=1, floor=0.0)"
