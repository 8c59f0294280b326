"""The elements that have descriptors: hydrogen to lawrencium."""

from cfr_core.errors import InputError

_PERIODS = """
H He
Li Be B C N O F Ne
Na Mg Al Si P S Cl Ar
K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr
Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe
Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn
Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr
"""

SYMBOLS: tuple[str, ...] = ("", *_PERIODS.split())
# Deuterium is a compound's own symbol but takes hydrogen's descriptors.
ATOMIC_NUMBERS: dict[str, int] = {symbol: z for z, symbol in enumerate(SYMBOLS) if z} | {"D": 1}

# Elements that a search can leave out together.
ELEMENT_GROUPS = {
    "radioactive": ("Tc", "Pm", *SYMBOLS[84:]),
    "toxic": ("Be", "As", "Cd", "Hg", "Tl", "Pb"),
    "noble gases": ("He", "Ne", "Ar", "Kr", "Xe", "Rn"),
}
_NOT_METALS = "H D He B C N O F Ne Si P S Cl Ar Ge As Se Br Kr Sb Te I Xe At Rn"
METALS = frozenset(ATOMIC_NUMBERS.keys() - _NOT_METALS.split())


def named_elements(text: str) -> tuple[str, ...]:
    """Symbols and the first words of groups, separated by commas or spaces, as symbols."""
    groups = {name.split()[0]: symbols for name, symbols in ELEMENT_GROUPS.items()}
    symbols = tuple(symbol for word in text.replace(",", " ").split() for symbol in groups.get(word, (word,)))
    for symbol in symbols:
        if symbol not in SYMBOLS:
            raise InputError(f"{symbol[:20]} is not an element's symbol, nor one of {', '.join(groups)}.")
    return symbols
