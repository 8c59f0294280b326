"""CSV that a spreadsheet opens with the right characters and without running anything."""

import pandas as pd

# A spreadsheet set to semicolons or tabs splits a cell there, and then ignores the quotes around line breaks.
_CELL_START = r"(^|[;\t\r\n])"
_RUNS = '[ "\u3000\u00a0]*[-=+@＝＋－＠]'
_NUMBER = r"[-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?"


def _as_inert_text(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    texts = cells.astype("str").fillna("")
    inert = texts.str.replace(f"{_CELL_START}({_RUNS})", r"\1'\2", regex=True)
    return texts.where(texts.str.fullmatch(_NUMBER), inert.mask(inert.str.match("[\t\r]"), "'" + inert))


def to_csv(frame: pd.DataFrame) -> bytes:
    """The columns as UTF-8 with a BOM. Text that a spreadsheet would evaluate gets a leading apostrophe."""
    frame = frame.reset_index(drop=True)
    inert = pd.DataFrame(
        {position: _as_inert_text(column) for position, (_, column) in enumerate(frame.items())}
    )
    header = _as_inert_text(pd.Series(list(map(str, frame.columns)), dtype="str")).tolist()
    return inert.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")
