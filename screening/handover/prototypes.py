"""Unrelaxed starting structures of four well-known cubic types, sized from covalent radii."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cfr_core.checks import require_number
from cfr_core.descriptors.elements import element_table
from cfr_core.errors import InputError
from cfr_core.formulas import ATOMIC_NUMBERS, parse_formula
from screening.curation.rows import MAX_PRESSURE_GPA, reduced_formula
from screening.search.grid import STRUCTURE_TYPES

if TYPE_CHECKING:
    from pymatgen.core import Structure

Site = tuple[float, float, float]


class Contact(NamedTuple):
    """A distance to H: a multiple of the covalent radii's sum at 0 GPa, a modulus in GPa and a limit in Å."""

    stretch: float
    modulus: float
    shortest: float

    def length(self, symbol: str, pressure: float) -> float:
        """In Å, compressed by Murnaghan's equation of state."""
        radii = element_table("hydride")["covalent_radius"][[1, ATOMIC_NUMBERS[symbol]]].sum() / 100
        squeeze = (1 + _STIFFENING * pressure / self.modulus) ** (-1 / (3 * _STIFFENING))
        return max(float(self.stretch * radii * squeeze), self.shortest)


class Cell(NamedTuple):
    """A conventional cubic cell: its space group, its edge in Å, and the sites of A, B and H."""

    group: str
    edge: float
    sites: tuple[Site, Site, Site]


_STIFFENING = 3.5
# A sits in a cage of hydrogen. B binds it, in a separate complex or in a network.
_CAGE, _COMPLEX, _NETWORK = Contact(1.28, 50, 1.5), Contact(1.14, 250, 1), Contact(1.2, 70, 1)
_ORIGIN, _CENTRE = (0.0, 0.0, 0.0), (0.5, 0.5, 0.5)


def _octahedra(a: str, b: str, pressure: float) -> Cell:
    """K2PtCl6 type, as Mg2IrH6. A large B widens the cell, so that its octahedra stay apart."""
    bond = _COMPLEX.length(b, pressure)
    edge = max(np.sqrt(8) * _CAGE.length(a, pressure), bond / 0.27)
    return Cell("Fm-3m", edge, ((0.25, 0.25, 0.25), _ORIGIN, (bond / edge, 0, 0)))


def _perovskite(a: str, b: str, pressure: float) -> Cell:
    edge = (np.sqrt(2) * _CAGE.length(a, pressure) + 2 * _NETWORK.length(b, pressure)) / 2
    return Cell("Pm-3m", edge, (_CENTRE, _ORIGIN, (0.5, 0, 0)))


def _cubes(a: str, b: str, pressure: float) -> Cell:
    """LaBH8 type: B in a cube of hydrogen, with A between the cubes."""
    bond = _COMPLEX.length(b, pressure) / np.sqrt(3)
    edge = max(_CAGE.length(a, pressure) / 0.41, bond / 0.16)
    return Cell("Fm-3m", edge, (_CENTRE, _ORIGIN, (bond / edge,) * 3))


def _sodalite(a: str, b: str, pressure: float) -> Cell:
    """CaH6's cages, filled in turn with A and B, as CaYH12."""
    edge = (_CAGE.length(a, pressure) + _CAGE.length(b, pressure)) * 2 / np.sqrt(5)
    return Cell("Pm-3m", edge, (_ORIGIN, _CENTRE, (0.25, 0.5, 0)))


_CELLS = {"A2BH6": _octahedra, "ABH3": _perovskite, "ABH8": _cubes, "ABH12": _sodalite}


def starting_structure(formula: str, pressure: float) -> "Structure":
    """An unrelaxed primitive cell from which to start a DFT relaxation.

    Parameters
    ----------
    formula : str
        Of type A2BH6 (as Mg2IrH6), ABH3 (perovskite), ABH8 (as LaBH8) or ABH12 (as CaYH12).
        With equal amounts, the larger atom is A.
    pressure : float
        In GPa. It sets the size of the cell.

    Returns
    -------
    pymatgen.core.Structure

    Examples
    --------
    >>> starting_structure("LaBH8", 50).get_space_group_info()
    ('Fm-3m', 225)
    """
    from pymatgen.core import Lattice, Structure

    require_number("pressure", pressure, 0, MAX_PRESSURE_GPA)
    amounts = parse_formula(reduced_formula(parse_formula(formula)))
    hosts = sorted(set(amounts) - {"H"}, key=lambda host: (-amounts[host], -_CAGE.length(host, 0), host))
    kind = STRUCTURE_TYPES.get(tuple(amounts.get(symbol) for symbol in (*hosts, "H")))  # type: ignore[arg-type]
    if kind is None:
        raise InputError(
            f"{formula} fits none of the types {', '.join(_CELLS)}. Run a structure search for it."
        )
    cell = _CELLS[kind](hosts[0], hosts[1], pressure)
    structure = Structure.from_spacegroup(cell.group, Lattice.cubic(cell.edge), [*hosts, "H"], cell.sites)
    return structure.get_primitive_structure().get_sorted_structure(
        lambda site: [*hosts, "H"].index(site.specie.symbol)
    )
