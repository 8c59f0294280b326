"""Users' text in places where Streamlit reads Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns addresses, :emoji: and :directives[] into elements even when they are escaped.
_ACTIVE = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)")
_WORD_JOINER = "\u2060"


def literal(text: object) -> str:
    """Markdown that shows exactly ``text``."""
    return _PUNCTUATION.sub(r"\\\g<0>", _ACTIVE.sub(_WORD_JOINER, " ".join(str(text).split())))
