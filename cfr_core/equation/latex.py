"""The fitted continued fraction as LaTeX."""

from collections.abc import Sequence

import numpy as np

from cfr_core.regressors.fraction import ContinuedFraction

# More levels than this would pass the width of a page.
_NESTED_LEVELS = 5
_ESCAPES = str.maketrans(
    {character: rf"\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "\n": " ", "\r": " "}
)


def _number(value: float, digits: int = 6) -> str:
    mantissa, _, power = f"{value:.{digits}g}".partition("e")
    return rf"{mantissa}\times 10^{{{int(power)}}}" if power else mantissa.replace("inf", r"\infty")


def fraction_latex(fraction: ContinuedFraction, floor: float | None = None) -> str:
    """The nested fraction, narrow enough for a page at any depth."""
    depth = len(fraction.levels)
    tail = rf"g_{{{depth}}}"
    if depth > _NESTED_LEVELS:
        tail = rf"\ddots\; + \cfrac{{1}}{{{tail}}}"
    for index in reversed(range(depth if depth <= _NESTED_LEVELS else _NESTED_LEVELS - 1)):
        tail = rf"g_{{{index}}} - C_{{{index}}} + \cfrac{{1}}{{{tail}}}"
    value = "f" if floor is None else rf"\max({_number(floor)},\, f)"
    scaled = rf"\frac{{f}}{{{_number(fraction.norm)}}}"
    return rf"\begin{{gathered}} y = {value} \\ {scaled} = {tail} \end{{gathered}}"


def linear_latex(fraction: ContinuedFraction) -> str:
    """The linear term in the features' own units, three features a line."""
    slopes = fraction.norm * fraction.slopes / fraction.span
    parts = [
        (r"\\ &" if j and j % 3 == 0 else "")
        + rf" {'-' if slope < 0 else '+'} {_number(abs(slope), 4)}\,x_{{{j + 1}}}"
        for j, slope in enumerate(slopes)
    ]
    constant = _number(fraction.norm * fraction.intercept - slopes @ fraction.origin, 4)
    term = rf"{_number(fraction.norm)}\,g_0"
    return rf"\begin{{aligned}} {term} = {{}} & {constant}{''.join(parts)} \end{{aligned}}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], alignment: str) -> str:
    head, *body = (" & ".join(cells) + r" \\" for cells in (header, *rows))
    return "\n".join(
        [rf"\begin{{longtable}}{{{alignment}}}", head + r" \hline \endhead", *body, r"\end{longtable}"]
    )


def _cells(*values: float) -> list[str]:
    return [f"${_number(value, 9)}$" for value in values]


def latex_document(
    fraction: ContinuedFraction, floor: float | None, names: Sequence[str], target: str
) -> str:
    features = [
        [str(j + 1), name.translate(_ESCAPES), *_cells(*values)]
        for j, (name, values) in enumerate(
            zip(names, np.c_[fraction.origin, fraction.span, fraction.reach, fraction.slopes], strict=True)
        )
    ]
    levels = [
        [str(depth), *_cells(level.shift, level.spline.intercept, level.low, level.high)]
        for depth, level in enumerate(fraction.levels, 1)
    ]
    parts = [
        r"\documentclass{article}",
        r"\usepackage[margin=15mm]{geometry}",
        r"\usepackage{amsmath,longtable}",
        r"\begin{document}",
        f"The prediction $y$ of {target.translate(_ESCAPES)} is",
        rf"\[ {fraction_latex(fraction, floor)} \]",
        r"Each feature is scaled to $u_j = (x_j - o_j) / s_j$ and held within $[-r_j, 1 + r_j]$.",
        rf"The linear term is $g_0 = {_number(fraction.intercept, 9)} + \sum_j a_j u_j$.",
        _table(["$j$", "$x_j$", "$o_j$", "$s_j$", "$r_j$", "$a_j$"], features, "rp{55mm}rrrr"),
    ]
    if levels:
        parts += [
            r"Every other term is $g_d = b_d + \sum_j \sum_k c_{djk} B_{djk}(u_j)$, where the $B_{djk}$ are",
            "cubic B-splines that are constant beyond $[0, 1]$. Their knots and coefficients are in the",
            "accompanying table. The denominator that starts with $g_d$ is held within $[l_d, h_d]$.",
            _table(["$d$", "$C_{d-1}$", "$b_d$", "$l_d$", "$h_d$"], levels, "rrrrr"),
        ]
    return "\n".join([*parts, r"\end{document}", ""])
