"""CSV that a spreadsheet opens with the right characters and without running anything."""

import pandas as pd

_FORMULA_START = r"^(?=\s*[=+\-@]|[\t\r])(?![-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?$)"


def _as_inert_text(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    texts = cells.astype(str).fillna("")
    suspect = texts.str.contains(r"^\s*[=+\-@]|^[\t\r]")
    return texts.mask(suspect, texts[suspect].astype(object).str.replace(_FORMULA_START, "'", regex=True))


def to_csv(frame: pd.DataFrame) -> bytes:
    """The columns as UTF-8 with a BOM. Text that a spreadsheet would evaluate gets a leading apostrophe."""
    frame = frame.reset_index(drop=True)
    inert = pd.DataFrame(
        {position: _as_inert_text(column) for position, (_, column) in enumerate(frame.items())}
    )
    header = _as_inert_text(pd.Series(list(map(str, frame.columns)), dtype="str")).tolist()
    return inert.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")
