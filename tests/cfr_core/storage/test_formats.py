"""The fixtures stand for users' files, so they are never rebuilt."""

import dataclasses
import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cfr_core import SplineCFR
from cfr_core.errors import NewerFileError, StorageError
from cfr_core.storage import dumps, format_1, load, loads
from cfr_core.storage.schema import STORED_TYPES, TAGS

EVERY_TYPE = Path(__file__).parents[2] / "fixtures/format-1-every-type.tcx"


@pytest.fixture(scope="module", params=["as released", "saved again"])
def items(request):
    opened = load(EVERY_TYPE, "workspace")
    return opened if request.param == "as released" else loads(dumps(opened, "workspace"), "workspace")


def edited(value, change):
    source, buffer = zipfile.ZipFile(io.BytesIO(dumps(value, "model"))), io.BytesIO()
    manifest = json.loads(source.read("manifest.json"))
    change(manifest)
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, json.dumps(manifest) if name == "manifest.json" else source.read(name))
    return buffer.getvalue()


def test_the_fixture_holds_every_class_of_format_1():
    manifest = zipfile.ZipFile(EVERY_TYPE).read("manifest.json").decode()
    assert set(re.findall(r'"(?:object|enum)": "([^"]+)"', manifest)) == set(format_1.TAGS)


def test_format_1_models_give_the_same_answers(items):
    rows = pd.DataFrame({"formula": ["MgB2", "LaH10", "YBa2Cu3O7"], "Pressure (GPa)": 150.0})
    models = {name: items[name].predictor for name in ("spline fit", "hybrid fit")}
    models |= {name: items[name].map for name in ("map", "plain map")}
    for name, model in (models | {"campaign": items["campaign"].ensemble}).items():
        expected = items["expected"][name].rename(columns={"best": "value"})
        found = model.answer(rows, 0.8, None if model.signature.is_classifier else 30)
        np.testing.assert_allclose(found[expected.columns], expected, rtol=1e-5, atol=1e-6, err_msg=name)


def test_format_1_estimators_and_results_keep_their_numbers(items):
    expected, features = items["expected"], items["numeric dataset"].features
    calls = {"spline": "predict", "hybrid": "predict", "grid": "predict_proba", "mixing": "transform"}
    for name, call in calls.items():
        found = getattr(items[f"named {name}"], call)(features)
        np.testing.assert_allclose(found, expected[f"named {name}"], rtol=1e-7, atol=1e-9)
    best = items["campaign"].screen.best()[["mean", "low", "high", "rank"]]
    np.testing.assert_allclose(best, expected["best"][best.columns])
    pd.testing.assert_series_equal(items["study"].medians("out-of-domain"), expected["study"])
    assert items["ranking"].columns == expected["ranking"]


@pytest.mark.parametrize("tag", STORED_TYPES)
def test_the_schema_matches_its_class(tag):
    stored = STORED_TYPES[tag]
    assert TAGS[f"{stored.cls.__module__}:{stored.cls.__qualname__}"] == tag
    if dataclasses.is_dataclass(stored.cls):
        assert set(stored.attributes.values()) == {field.name for field in dataclasses.fields(stored.cls)}
    elif stored.learned:
        assert set(stored.fields.split()) == set(stored.cls().get_params())
    else:
        assert list(stored.cls)


def test_a_file_names_no_module_class_or_private_attribute():
    model = SplineCFR(depth=1).fit(np.arange(40.0).reshape(20, 2) ** 2 % 7, np.arange(20))
    model._scratch = object()
    manifest = zipfile.ZipFile(io.BytesIO(dumps(model, "model"))).read("manifest.json").decode()
    assert not re.search("cfr_core|SplineCFR|_scratch", manifest)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest["value"]["fields"].pop("lam"), "lacks the field lam"),
        (lambda manifest: manifest["value"]["fields"].update(depth_=1), "lacks the field fraction_"),
        (lambda manifest: manifest["value"]["fields"].update(colour=1), "unknown field, colour"),
        (lambda manifest: manifest["value"].update(type="oracle"), "unknown type, oracle"),
    ],
    ids=range(4),
)
def test_a_wrong_field_is_named_and_a_newer_file_is_never_called_damaged(change, cause):
    with pytest.raises(StorageError, match=cause):
        loads(edited(SplineCFR(), change), "model")
    with pytest.raises(NewerFileError, match="newer Tc Explorer"):
        loads(
            edited(SplineCFR(), lambda manifest: (change(manifest), manifest.update(written_by="10.0"))),
            "model",
        )
