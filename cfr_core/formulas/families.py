"""Chemical families, by rules on the elements and their amounts. A formula cannot show a structure, so
"A15" means A15-like in composition. The rules are model-labelled: a language model wrote them.
"""

from collections.abc import Iterable
from enum import StrEnum

import numpy as np

from cfr_core.errors import InputError
from cfr_core.formulas.compositions import Compositions, parse_formulas
from cfr_core.formulas.symbols import ATOMIC_NUMBERS, SYMBOLS


class Family(StrEnum):
    """Every compound is in exactly one. A value reads well in "no ... in the data"."""

    ELEMENT = "element"
    CUPRATE = "cuprate"
    FE_AS = "Fe–As compound"
    FE_SE = "Fe–Se/Te compound"
    FE_P = "Fe–P compound"
    INFINITE_LAYER_NICKELATE = "infinite-layer nickelate"
    BILAYER_NICKELATE = "bilayer nickelate"
    TRILAYER_NICKELATE = "trilayer nickelate"
    NICKELATE = "other nickelate"
    BI_S = "Bi–S/Se compound"
    BISMUTHATE = "bismuthate"
    RUTHENATE = "ruthenate"
    ORGANIC = "organic compound"
    CARBON = "fulleride or graphite compound"
    HYDRIDE = "hydride"
    MG_B = "Mg–B compound"
    BOROCARBIDE = "borocarbide"
    CHEVREL = "Chevrel phase"
    KAGOME = "kagome antimonide"
    A15 = "A15 compound"
    OXIDE = "oxide"
    NITRIDE_HALIDE = "nitride halide"
    HALIDE = "halide"
    CHALCOGENIDE = "chalcogenide"
    BORIDE = "boride"
    CARBIDE_NITRIDE = "carbide or nitride"
    PNICTIDE = "pnictide"
    F_ELECTRON = "Ce or actinide intermetallic"
    SILICIDE = "silicide or germanide"
    TRANSITION_ALLOY = "transition-metal alloy"
    INTERMETALLIC = "other alloy or intermetallic"


# One lab's table: every compound that holds all the elements of a name. Settings are chosen on the first
# set, and figures are reported on the second.
TUNING_FAMILIES = (
    *("Nb-Al", "Fe-Se", "Mg-B", "La-Sr-Cu", "Zr", "V"),
    *("Bi-Sr-Ca-Cu", "Hg-Ba-Cu", "Fe-As-O", "Pd", "Ge", "Re"),
)
REPORTING_FAMILIES = (
    *("Y-Ba-Cu", "Tl-Ba-Cu", "Ce-Cu-O", "Ba-Fe-As", "Bi-S", "Ni-B-C", "Nb-Sn"),
    *("Mo", "Ti", "Rh", "Ir", "Si", "Pt", "Ta"),
)

_LARGE_CATIONS = "Na K Rb Cs Ca Sr Ba Y La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Th"
_TRANSITION_METALS = "Sc Ti V Cr Mn Fe Co Ni Cu Y Zr Nb Mo Tc Ru Rh Pd Ag Hf Ta W Re Os Ir Pt Au"
_HALOGENS = "F Cl Br I"


def families_of(formulas: Iterable[str] | Compositions) -> np.ndarray:
    """The chemical family of each compound.

    Parameters
    ----------
    formulas : iterable of str, or Compositions

    Returns
    -------
    ndarray of Family

    Examples
    --------
    >>> [str(family) for family in families_of(["YBa2Cu3O7", "La3Ni2O7"])]
    ['cuprate', 'bilayer nickelate']
    """
    rules = _rules(parse_formulas(formulas))
    first_match = np.argmax(list(rules.values()), axis=0)
    return np.array(list(rules), object)[first_match]


def family_named(text: str) -> Family:
    """A family by its name as typed: ``Fe-As``, ``a15`` or ``bilayer nickelate``. Raises InputError."""

    def letters(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower())).removesuffix("s")

    for family in Family:
        if letters(text) in (letters(family), letters(family.name)):
            return family
    raise InputError(f"There is no family {text[:40]}. Choose from: {', '.join(Family)}.")


def holds_all(compositions: Compositions, elements: str) -> np.ndarray:
    """Whether each compound holds every element of a name such as ``La-Sr-Cu``."""
    return np.all([compositions.contains([symbol]) for symbol in elements.split("-")], axis=0)


def _rules(compositions: Compositions) -> dict[Family, np.ndarray]:
    """Which rows meet each family's rule. The first rule that a row meets decides."""

    def share(symbols: str) -> np.ndarray:
        chosen = np.zeros(len(SYMBOLS))
        chosen[[ATOMIC_NUMBERS[symbol] for symbol in symbols.split()]] = 1
        return np.einsum("ij,ij->i", chosen[compositions.numbers], compositions.fractions)

    def near(amount: np.ndarray, per: np.ndarray, low: float, high: float) -> np.ndarray:
        return (per > 0) & (amount >= low * per) & (amount <= high * per)

    h, b, c, n, o, fe, ni, cu, bi = map(share, ("H", "B", "C", "N", "O", "Fe", "Ni", "Cu", "Bi"))
    large, halogens, chalcogens = share(_LARGE_CATIONS), share(_HALOGENS), share("S Se Te")
    acid_formers = share("Si P S Ge As Se Te")
    # Sulfates, arsenates and their like hold more oxygen than their other cations can bind.
    oxysalt = o > 1.6 * (1 - o - h - fe - acid_formers) + 0.05

    def oxide_of(metal: np.ndarray, rivals: str, least_oxygen: float = 0.3) -> np.ndarray:
        leads = (metal >= 0.02) & (metal >= share(rivals)) & (acid_formers + b + h < 0.6 * metal)
        return leads & (o >= least_oxygen) & (large >= 0.08)

    def iron_with(anion: str) -> np.ndarray:
        return (fe >= 0.02) & near(fe, share(anion), 0.15, 2.5) & ~oxysalt

    nickelate = oxide_of(ni, "Ti V Cr Mn Fe Co Nb Mo Ru Ta W Re Os Ir Sb")
    a15_major = share("Ti V Cr Zr Nb Mo Ta W")
    a15_minor = share("Al Ga In Si Ge Sn Pb As Sb Bi Os Rh Ir Pt Au")
    return {
        Family.ELEMENT: compositions.fractions[:, 0] == 1,
        # Tables made from SuperCon write an unknown oxygen content as O1.
        Family.CUPRATE: oxide_of(cu, "Ti V Cr Mn Fe Co Ni Nb Mo Ru Ta W Re Os Ir Sb", least_oxygen=0.02),
        Family.FE_AS: iron_with("As P") & (share("As") > 0),
        Family.FE_SE: iron_with("S Se Te") & (share("Se Te") > 0),
        Family.FE_P: iron_with("P"),
        Family.INFINITE_LAYER_NICKELATE: nickelate & near(large, ni, 0.9, 1.1) & near(o, ni, 1.8, 2.3),
        Family.BILAYER_NICKELATE: nickelate & near(large, ni, 1.42, 1.62) & near(o, ni, 2.9, 3.8),
        Family.TRILAYER_NICKELATE: nickelate & near(large, ni, 1.28, 1.42) & near(o, ni, 2.6, 3.5),
        Family.NICKELATE: nickelate,
        Family.BI_S: (bi >= 0.08) & near(share("S Se"), bi, 0.6, 3.2) & (large + o + halogens >= 0.1),
        Family.BISMUTHATE: (bi > 0) & oxide_of(share("Bi Pb"), _TRANSITION_METALS),
        Family.RUTHENATE: oxide_of(share("Ru"), "Ti V Cr Mn Fe Co Ni"),
        Family.ORGANIC: (c >= 0.15) & (h >= 0.1) & (c + n + o + chalcogens >= 0.35),
        Family.CARBON: c >= 0.78,
        Family.HYDRIDE: (h >= 0.2) & (o + halogens < 0.25 * h),
        Family.MG_B: (share("Mg") >= 0.05) & (b >= 0.45),
        Family.BOROCARBIDE: (b >= 0.15) & (c >= 0.08) & (share("Co Ni Ru Rh Pd Re Ir Pt") >= 0.1),
        Family.CHEVREL: (share("Mo") >= 0.1)
        & near(chalcogens + halogens + o, share("Mo Ru Rh Re"), 1.1, 1.65)
        & (chalcogens > 0.3),
        Family.KAGOME: near(share("V Ti Cr Nb Ta"), share("Sb Sn"), 0.55, 0.65)
        & near(share("K Rb Cs"), share("Sb"), 0.15, 0.3),
        Family.A15: (a15_major >= 0.68) & (a15_minor >= 0.17) & (a15_major + a15_minor >= 0.9),
        Family.OXIDE: (o >= 0.2) & (o >= halogens),
        Family.NITRIDE_HALIDE: (n >= 0.15) & (halogens >= 0.1) & (share("Ti Zr Hf") >= 0.15),
        Family.HALIDE: halogens >= 0.2,
        Family.CHALCOGENIDE: chalcogens >= 0.2,
        Family.BORIDE: b >= 0.2,
        Family.CARBIDE_NITRIDE: c + n >= 0.15,
        Family.PNICTIDE: share("P As Sb") >= 0.2,
        Family.F_ELECTRON: share("Ce U Np Pu") >= 0.04,
        Family.SILICIDE: share("Si Ge") >= 0.2,
        Family.TRANSITION_ALLOY: share(_TRANSITION_METALS) >= 0.9,
        Family.INTERMETALLIC: np.ones(len(compositions), bool),
    }
