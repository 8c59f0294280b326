"""The fitted continued fraction as LaTeX."""

from cfr_core.regressors.fraction import ContinuedFraction

_SHOWN_LEVELS = 5


def _number(value: float) -> str:
    mantissa, _, power = f"{value:.6g}".partition("e")
    return rf"{mantissa}\times 10^{{{int(power)}}}" if power else mantissa


def fraction_latex(fraction: ContinuedFraction) -> str:
    """The nested fraction with its constants; levels past the fifth are shown as dots."""
    depth = len(fraction.levels)
    tail = rf"g_{{{depth}}}(x)"
    if depth > _SHOWN_LEVELS:
        tail = rf"\ddots\; + \cfrac{{1}}{{{tail}}}"
    for index, level in reversed(list(enumerate(fraction.levels[:_SHOWN_LEVELS]))):
        tail = rf"g_{{{index}}}(x) - {_number(level.shift)} + \cfrac{{1}}{{{tail}}}"
    return rf"\frac{{f(x)}}{{{_number(fraction.norm)}}} = {tail}"
