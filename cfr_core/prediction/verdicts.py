"""What may be said of each row: what was measured, then only those of a model's numbers that it backs."""

from enum import Enum, auto

import numpy as np
import pandas as pd

from cfr_core.datasets.literature import measured_summary
from cfr_core.formulas.families import Family, families_of
from cfr_core.prediction.model import Model, Rows, Signature

LIKELY, POSSIBLE = 0.5, 0.15


class Verdict(Enum):
    """Whether a compound superconducts."""

    EXPECTED = auto()
    UNLIKELY = auto()
    NOT_EXPECTED = auto()
    OUTSIDE_THE_DATA = auto()
    NEEDS_PRESSURE = auto()


def has_literature(signature: Signature) -> bool:
    """Whether the literature table, which records no pressure, holds the quantity that a model predicts."""
    return signature.needs_formula and signature.title == "Tc (K)" and "GPa" not in signature.units.values()


def assess(model: Model, rows: Rows, level: float = 0.9, threshold: float | None = None) -> pd.DataFrame:
    """A model's answers as the Predict page and command give them.

    Parameters
    ----------
    model, rows, level, threshold
        As for ``Model.answer``.

    Returns
    -------
    DataFrame
        The answers, with NaN for the probability of an unsupported row. A model of whether compounds
        superconduct adds a ``verdict``, and keeps its Tc only where superconductivity is a real
        possibility. For Tc, the columns of ``measured_summary`` come first.

    Examples
    --------
    >>> from cfr_core import load_model
    >>> assess(load_model("superconductors"), ["NaCl"])["verdict"][0].name
    'NOT_EXPECTED'
    """
    query = model.read(rows)
    answers = model.answer(query, level, threshold)
    answers.loc[~answers["supported"], "probability"] = np.nan
    if query.compositions is None or not has_literature(model.signature):
        return answers
    if "chance" in answers:
        compositions, chance = query.compositions, answers["chance"].to_numpy()
        is_rich = (compositions.numbers[:, 0] == 1) & (compositions.fractions[:, 0] > 0.5)
        is_rich[is_rich] = families_of(compositions.take(is_rich)) == Family.HYDRIDE
        cases = {
            Verdict.NEEDS_PRESSURE: is_rich,
            Verdict.OUTSIDE_THE_DATA: ~answers["supported"].to_numpy(),
            Verdict.NOT_EXPECTED: chance < POSSIBLE,
            Verdict.UNLIKELY: chance < LIKELY,
            Verdict.EXPECTED: chance >= LIKELY,
        }
        answers["verdict"] = np.array(list(cases), object)[np.argmax(list(cases.values()), axis=0)]
        answers.loc[is_rich, ["chance", "probability"]] = np.nan
        answers.loc[~(answers["chance"] >= POSSIBLE), ["value", "low", "high"]] = np.nan
    return measured_summary(query.compositions).join(answers)
