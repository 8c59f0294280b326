"""CSV that a spreadsheet opens with the right characters and without running anything."""

import pandas as pd
import pyarrow as pa
from pyarrow import compute

from cfr_core.parallel import thread_map

# A spreadsheet set to semicolons or tabs splits a cell there, and then ignores the quotes around line breaks.
_CELL_START = r"(^|[;\t\r\n])"
_RUNS = '[ "\u3000\u00a0]*[-=+@＝＋－＠]'
_COMMA = pa.scalar(",", pa.large_string())
_NUMBER = r"[-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?"


def _as_fields(cells: pd.Series) -> pa.Array:
    if cells.dtype.kind in "iuf":
        return pa.array(cells, from_pandas=True).cast(pa.large_string())
    texts = cells.astype("str").fillna("")
    inert = texts.str.replace(f"{_CELL_START}({_RUNS})", r"\1'\2", regex=True)
    inert = texts.where(texts.str.fullmatch(_NUMBER), inert.mask(inert.str.match("[\t\r]"), "'" + inert))
    quoted = inert.mask(inert.str.contains('[",\r\n]'), '"' + inert.str.replace('"', '""') + '"')
    return pa.array(quoted).cast(pa.large_string())


def to_csv(frame: pd.DataFrame) -> bytes:
    """The columns as UTF-8 with a BOM. Text that a spreadsheet would evaluate gets a leading apostrophe."""
    # pandas' writer is five times slower on descriptors, and Arrow's would quote every text.
    header = ",".join(_as_fields(pd.Series(list(map(str, frame.columns)), dtype="str")).to_pylist())
    fields = thread_map(_as_fields, (column for _, column in frame.items()))
    rows = (
        compute.binary_join_element_wise(*fields, _COMMA, null_handling="replace") if fields else pa.array([])
    )
    return "".join(f"{line}\r\n" for line in [header, *rows.to_pylist()]).encode("utf-8-sig")
