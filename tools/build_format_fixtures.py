"""Write small files of the current format to ``tests/fixtures``. Run once per format version, never again."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from cfr_app.report.content import Entry, Report, software_versions
from cfr_app.workspace.archive import save_workspace
from cfr_app.workspace.models import keep_model
from cfr_app.workspace.store import Store
from cfr_core import HybridCFR, SplineCFR
from cfr_core.datasets import PUBLIC_DATA, build_dataset, suggest_recipe
from cfr_core.figures.data import target_histogram
from cfr_core.qeg.maps import MapSettings, build_map, mix_axes
from cfr_core.storage import save
from cfr_core.storage.archive import FORMAT_VERSION
from cfr_core.studies.holdout import fit_holdout
from cfr_core.studies.settings import StudySettings
from cfr_core.studies.study import run_study
from cfr_core.tables import open_table
from screening import HydrideEnsemble

STEM = Path(__file__).parents[1] / f"tests/fixtures/format-{FORMAT_VERSION}"


def main(store: Store) -> None:
    content = b"\n".join(PUBLIC_DATA["bundled"].path.read_bytes().splitlines()[::100])
    table = open_table(content, "sample.csv")
    dataset = build_dataset(table, suggest_recipe(table))
    hydrides = [
        f"{metal}H{count}"
        for metal in ("Li", "Ca", "Y", "La", "Sc", "S", "Th", "Mg")
        for count in (2, 4, 6, 10)
    ]
    made_up = np.linspace(100, 300, len(hydrides)), np.tile([5.0, 60, 150, 220], 8)
    axes = mix_axes(dataset, [40], columns=dataset.features.columns[:4].tolist())
    models = {
        "spln-cfr": fit_holdout(dataset, SplineCFR(depth=1, knots=1)).predictor,
        "hybrid": fit_holdout(dataset, HybridCFR(n_trees=4)).predictor,
        "qeg": build_map(dataset, axes, MapSettings(40, bins=6, n_bags=2)).map,
        "hydrides": HydrideEnsemble(n_members=2).fit(hydrides, *made_up),
    }
    expected = {}
    for slot, model in models.items():
        keep_model(store, slot, slot, model, slot)
        rows = pd.DataFrame({"formula": ["MgB2", "LaH10", "YBa2Cu3O7"], "Pressure (GPa)": 150.0})
        limit = None if model.signature.is_classifier else 30
        expected[slot] = model.answer(rows, 0.8, limit).select_dtypes("number")
    described = dataset.methods(), software_versions()
    figure = Entry("a", "Tc", "A figure.", *described, target_histogram(dataset).to_json())
    report = Report(
        "Fixture", (figure, Entry("b", "Table", "A table.", *described, table=pd.DataFrame({"x": [1.5]})))
    )
    store.put("expected", expected)
    store.put("report", report.to_stored())
    store.put("table.upload", {"name": table.name, "content": content, "checksum": table.checksum})
    store.put(
        "result.study", {"key": "", "value": run_study(dataset, StudySettings(("linear", "nearest"), runs=2))}
    )
    store.choose(
        {
            "data.source": "upload",
            "data.active": "upload",
            f"data.{table.checksum[:12]}.recipe": dataset.recipe,
        }
    )
    STEM.with_suffix(".tcx").write_bytes(save_workspace(store))
    save(models["spln-cfr"], STEM.with_suffix(".tcmodel"), "model")


if __name__ == "__main__":
    if STEM.with_suffix(".tcx").exists():
        sys.exit(f"Format {FORMAT_VERSION} has its fixtures already.")
    with tempfile.TemporaryDirectory() as folder:
        main(Store(Path(folder)))
