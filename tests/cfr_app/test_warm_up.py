import threading

from driving import run_python, wait_until

from cfr_app import warm_up


def test_after_the_warm_up_a_first_fit_and_answer_compile_nothing(tmp_path):
    run_python(
        """
from cfr_app.warm_up import warm_up
warm_up()

from numba.core.dispatcher import Dispatcher
from cfr_core import BlendRegressor, SplineCFR, load_model
from cfr_core.datasets import load_dataset

def refuse(kernel, *arguments):
    raise AssertionError(f"{kernel} was not warm")

Dispatcher.compile = refuse
data = load_dataset(with_elements=("Fe", "Se"))
SplineCFR().fit(data.features, data.target).predict(data.features)
BlendRegressor().fit(data.inputs, data.target).predict(data.inputs)
load_model("superconductors").answer(["MgB2", "NaCl"])

from driving import ROOT, assert_healthy
from streamlit.testing.v1 import AppTest
from cfr_app.views.probability_maps import settings

settings.suggest_axes = refuse
assert_healthy(AppTest.from_file(str(ROOT / "pages/probability_maps.py"), default_timeout=120).run())
""",
        tmp_path,
    )


def test_the_compiler_is_started_only_until_it_has_left_its_mark(tmp_path, monkeypatch):
    monkeypatch.delenv("TC_EXPLORER_NO_WARM_UP")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(warm_up, "start_module", lambda name: name)
    assert warm_up._compiler.__wrapped__() == "cfr_app.warm_up"
    warm_up._compiled_mark().touch()
    assert warm_up._compiler.__wrapped__() is None


def test_the_warm_up_imports_nothing_while_a_page_is_drawn(tmp_path, monkeypatch):
    (tmp_path / "a_late_module.py").write_text("open(__file__ + '.loaded', 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    with warm_up.ahead_of_warm_up():
        (loading := threading.Thread(target=warm_up._preload, args=("a_late_module",))).start()
        loading.join(0.2)
        assert not list(tmp_path.glob("*.loaded"))
    wait_until(lambda: list(tmp_path.glob("*.loaded")))
