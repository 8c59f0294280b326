"""Rebuild the ready superconductor model, and the known compounds' answers by fits without their systems.

Needs the SuperCon data, whose Tc 0 rows train the model but are not stored in it.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from cfr_core import SuperconductorModel
from cfr_core.datasets.known_compounds import known_compounds
from cfr_core.datasets.literature import Mark, measured_summary
from cfr_core.datasets.public import PUBLIC_DATA, public_table
from cfr_core.evaluation.splits import grouped_folds
from cfr_core.formulas import parse_each, parse_formulas
from cfr_core.prediction.loading import READY_SUPERCONDUCTORS
from cfr_core.prediction.unreported import UNREPORTED_FILE
from cfr_core.storage import save

INSULATING_GAP_EV = 0.3
SUPERCONDUCTOR, NEAR_MISS, INSULATOR, METAL = "superconductors", "near misses", "insulators", "other metals"


def training_rows() -> pd.DataFrame:
    """A row per compound: ``formula``, ``tc``, ``reports``, ``kind`` and ``system``."""
    literature = pd.read_csv(PUBLIC_DATA["literature"].path, keep_default_na=False)
    public_table("supercon")
    supercon = pd.read_csv(
        PUBLIC_DATA["supercon"].path, keep_default_na=False, header=0, names=["formula", "tc"]
    )
    compositions, refused = parse_each(supercon["formula"])
    supercon = supercon.drop(index=list(refused))
    positive = set(compositions.keys[supercon["tc"] > 0])
    known = known_compounds()
    failures = pd.concat(
        [
            supercon.loc[supercon["tc"] == 0, ["formula"]].assign(kind=NEAR_MISS),
            known[["formula"]].assign(
                kind=np.where(known["band_gap_ev"] > INSULATING_GAP_EV, INSULATOR, METAL)
            ),
        ]
    )
    compositions = parse_formulas(failures["formula"])
    reports = measured_summary(compositions)
    is_reported = (reports["reports"] > 0) | pd.Series(compositions.keys).isin(positive)
    # Si superconducts only under pressure, and La2CuO4 only when doped: as they stand, they are failures.
    fails = ~is_reported | reports["mark"].isin([Mark.PRESSURE_ONLY, Mark.DOPED_ONLY])
    rows = pd.concat(
        [
            literature[["formula", "reports"]].assign(tc=literature["Tc (K)"], kind=SUPERCONDUCTOR),
            failures[fails.to_numpy()].assign(tc=0.0, reports=1),
        ]
    )
    compositions = parse_formulas(rows["formula"])
    rows = rows.assign(system=compositions.systems, key=compositions.keys)
    return rows.drop_duplicates("key", ignore_index=True)


def fitted(rows: pd.DataFrame) -> SuperconductorModel:
    # The median of many reports outweighs a single one on a near-copy.
    rows = rows.loc[rows.index.repeat(np.sqrt(rows["reports"]).astype(int))]
    return SuperconductorModel().fit(
        rows["formula"], rows["tc"], assumed=rows["kind"].isin([INSULATOR, METAL])
    )


def held_out_answers(rows: pd.DataFrame, seed: int = 1) -> pd.DataFrame:
    """The rows, each with the answer of a model that saw no compound of its system."""
    parts = []
    for fold in grouped_folds(rows["system"].to_numpy(object), seed):
        model, formulas = fitted(rows[~fold]), rows.loc[fold, "formula"]
        parts.append(model.answer(formulas).assign(chance=model.predict_proba(formulas)[:, 1]))
    return rows.join(pd.concat(parts))


def called_superconducting(answers: pd.DataFrame) -> pd.Series:
    return (answers["chance"] >= 0.5).groupby(answers["kind"]).mean()


def main() -> None:
    rows = training_rows()
    answers = held_out_answers(rows)
    rates, model = called_superconducting(answers), fitted(rows)
    shares = ", ".join(f"{rate:.1%} of {kind}" for kind, rate in rates.items())
    model.description_ = (
        "Data: superconductors from the NIMS MDR SuperCon Datasheet; Tc 0 rows (near misses) from Stanev et "
        f"al. (2018); and, as assumed failures, other compounds that have been made. {model.description_} "
        f"On unseen systems it calls superconducting {shares}."
    )
    model.known_ = model.known_.take(model.known_.target > 0)
    members = model.root_tc_.members_
    model.root_tc_.members_ = replace(
        members, forest=members.forest.packed(), boosted=members.boosted.packed()
    )
    model.chance_ = replace(model.chance_, trees=model.chance_.trees.packed())
    save(model, READY_SUPERCONDUCTORS, "model")

    known = known_compounds().query("not reported")[["formula"]]
    known = known.assign(key=parse_formulas(known["formula"]).keys)
    table = known.merge(answers[answers["kind"] != NEAR_MISS].drop(columns="formula"), on="key")
    columns = ["formula", "chance", "value", "low", "high", "support"]
    table[columns].round({"chance": 3, "value": 1, "low": 1, "high": 1}).to_parquet(
        UNREPORTED_FILE, index=False, compression="zstd"
    )
    print(model.description_)


if __name__ == "__main__":
    main()
