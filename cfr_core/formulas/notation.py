"""The many ways of typesetting a formula, reduced to plain text."""

import html.entities
import re
import unicodedata

_PUNCTUATION = str.maketrans(
    dict.fromkeys("·•∙⋅・", "*")
    | dict.fromkeys("−–—‐", "-")
    | dict.fromkeys("\u200b\ufeff", "")
    | {"⁄": "/", "′": "'", "’": "'"}
)
_PLAIN = re.compile(r"[A-Za-z0-9.()+-]*")
_QUOTED = re.compile("[\"'`“”„‘«]+(.*?)[\"'`“”»]+")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_OVERBAR = re.compile(r"([1-6])[\u0304\u0305]|\\(?:bar|overline) ?\{?([1-6])\}?")
_MIXED_NUMBER = re.compile("(?<=[0-9])(?=[¼-¾⅐-⅞])")
_TAG = re.compile(r"</?(?:sub|inf|i|em|b|strong)>", re.IGNORECASE)
_FONT = re.compile(r"\\(?:math[a-z]{2}|text(?:[a-z]{2})?|ce|ch|ensuremath) ?\{((?:[^{}]|\{[^{}]*\})*)\}")
_OLD_FONT = re.compile(r"\{\\(?:rm|it|bf) ?((?:[^{}]|\{[^{}]*\})*)\}")
_SPACING = re.compile(r"\\(?:[,;! ]|rm ?|left|right)|\$|\{\}")
_GREEK = re.compile(r"\\([a-zD][a-z]+) ?")
_SUBSCRIPT_RUN = re.compile(r"(?<=[A-Za-z)\]}])(?:_(?:\{[^{}]*\}|[0-9.xyzδ]))+")


def normalise(text: str) -> str:
    """Unicode subscripts, LaTeX, HTML, decimal commas and quotation marks as plain text."""
    if _PLAIN.fullmatch(text):
        return text
    text = without_markup(_OVERBAR.sub(r"-\1\2", text))
    if not text.isascii():
        # 1½ must not become 11/2.
        text = unicodedata.normalize("NFKC", _MIXED_NUMBER.sub("+", text)).translate(_PUNCTUATION)
    text = _DECIMAL_COMMA.sub(".", text).strip()
    return quoted[1].strip() if (quoted := _QUOTED.fullmatch(text)) else text


def without_markup(text: str) -> str:
    """``MgB$_2$`` and ``MgB<sub>2</sub>`` as ``MgB2``."""
    if "<" in text or "&" in text:
        text = html.unescape(_TAG.sub("", text))
    is_latex = "$" in text or "\\" in text or "_{" in text
    if is_latex:
        text = _FONT.sub(r"\1", _FONT.sub(r"\1", _OLD_FONT.sub(r"\1", text.replace("\\textsubscript", "_"))))
        text = _GREEK.sub(_symbol, _SPACING.sub("", text))
    # In Nb3Sn_2, whose other amount is plain, the 2 numbers a sample.
    if "_" in text and (is_latex or not re.search("[A-Za-z][0-9]", text)):
        text = _SUBSCRIPT_RUN.sub(lambda run: re.sub("[_{}]", "", run[0]), text)
    return text


def _symbol(command: re.Match[str]) -> str:
    name = {"cdot": "middot", "pm": "plusmn"}.get(command[1], command[1])
    return html.entities.html5.get(f"{name};", command[0])
