"""How many grams of each reagent make a sample."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from cfr_core.checks import require_number
from cfr_core.descriptors.elements import element_table
from cfr_core.errors import InputError
from cfr_core.formulas import parse_formula

# Firing drives these off or takes them from the atmosphere.
_VOLATILE = frozenset(("O", "C", "H", "N"))
_OTHER_ANIONS = frozenset(("H", "C", "N", "F", "P", "S", "Cl", "As", "Se", "Br", "Te", "I"))
_OXIDE_SHARE = 0.4
_DEUTERIUM_MASS = 2.014102
# The usual starting powders of a solid-state synthesis. Model-labelled: a language model listed them.
_OXIDE_REAGENTS = """
Li2CO3 Na2CO3 K2CO3 Rb2CO3 Cs2CO3 MgO CaCO3 SrCO3 BaCO3 B2O3 Al2O3 SiO2 Sc2O3 TiO2 V2O5 Cr2O3 MnO2 Fe2O3
Co3O4 NiO CuO ZnO Ga2O3 GeO2 Y2O3 ZrO2 Nb2O5 MoO3 RuO2 Rh2O3 Ag2O CdO In2O3 SnO2 Sb2O3 La2O3 CeO2 Pr6O11
Nd2O3 Sm2O3 Eu2O3 Gd2O3 Tb4O7 Dy2O3 Ho2O3 Er2O3 Tm2O3 Yb2O3 Lu2O3 HfO2 Ta2O5 WO3 ReO3 IrO2 HgO Tl2O3 PbO
Bi2O3 ThO2
"""


def weigh_out(formulas: Iterable[str], grams: float = 1.0, reagents: Sequence[str] = ()) -> pd.DataFrame:
    """The grams of each reagent that give ``grams`` of each formula.

    Parameters
    ----------
    formulas : iterable of str
    grams : float
        The mass of the product. No excess is added for losses.
    reagents : sequence of str
        Formulas of the starting materials at hand. What they do not supply comes from the pure element
        or, for an oxide, from the usual oxide or carbonate.

    Returns
    -------
    DataFrame
        A row per formula and a column per reagent, NaN where a sample needs none of it.

    Examples
    --------
    >>> weigh_out(["MgB2"], 2).round(3).to_dict("records")
    [{'Mg': 1.058, 'B': 0.942}]
    """
    require_number("The sample's mass in grams", grams, 1e-6, 1e6)
    return pd.DataFrame([_weighed(formula, grams, reagents) for formula in formulas], dtype=float)


def _weighed(formula: str, grams: float, at_hand: Sequence[str]) -> dict[str, float]:
    sample = parse_formula(formula)
    is_oxide = sample.get("O", 0) >= _OXIDE_SHARE * sum(sample.values()) and not _OTHER_ANIONS & sample.keys()
    reagents: dict[str, dict[str, float]] = {}
    for offered in (at_hand, _OXIDE_REAGENTS.split() if is_oxide else ()):
        missing = sample.keys() - _VOLATILE - {symbol for held in reagents.values() for symbol in held}
        for name in offered:
            held = parse_formula(name)
            # An oxide or a carbonate is no way to an alloy.
            suits = held.keys() <= sample.keys() | (_VOLATILE if "O" in sample else set())
            if suits and held.keys() - _VOLATILE <= missing:
                reagents[name] = held
    supplied = {symbol for held in reagents.values() for symbol in held}
    lacking = {symbol: {symbol: 1.0} for symbol in sample if symbol not in supplied}
    solids = {symbol: {symbol: 1.0} for symbol in sample if symbol not in _VOLATILE}
    # An exact balance is best. Failing that, the furnace settles the volatile elements.
    for choice, free in (
        (reagents | lacking, frozenset[str]()),
        (reagents | lacking, _VOLATILE & supplied)
        if is_oxide
        else (reagents | lacking | solids, frozenset[str]()),
        (reagents | lacking | solids, _VOLATILE & supplied),
    ):
        symbols = sorted((sample.keys() | supplied) - free)
        contents = np.array([[held.get(symbol, 0) for held in choice.values()] for symbol in symbols])
        wanted = np.array([sample.get(symbol, 0) for symbol in symbols]) / _molar_mass(sample)
        moles, misfit = nnls(contents, wanted)
        if misfit < 1e-9 * wanted.sum():
            masses = {
                name: mole * _molar_mass(choice[name]) for name, mole in zip(choice, moles, strict=True)
            }
            return {name: grams * mass for name, mass in masses.items() if mass > 1e-10}
    raise InputError(f"{', '.join(reagents)} cannot be combined to give {formula}. Change the reagents.")


@cache
def _atomic_masses() -> dict[str, float]:
    elements = element_table("magpie")
    return dict(zip(elements["element"], elements["AtomicWeight"], strict=True)) | {"D": _DEUTERIUM_MASS}


def _molar_mass(amounts: dict[str, float]) -> float:
    return sum(_atomic_masses()[symbol] * amount for symbol, amount in amounts.items())
