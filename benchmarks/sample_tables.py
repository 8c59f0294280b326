"""Tables of any size for the benchmarks."""

from pathlib import Path

import pandas as pd

from cfr_core.datasets import PUBLIC_DATA


def table_of(rows: int, folder: Path, seed: int = 0) -> Path:
    """The bundled compounds with traces of fluorine: no two are alike, and every size is as hard per row."""
    table = pd.read_csv(PUBLIC_DATA["bundled"].path).sample(frac=1, random_state=seed)
    table = table[~table["formula"].str.endswith("OY")]
    copies = [
        table.assign(formula=table["formula"] + f"F0.0{i + 1:02d}") for i in range(rows // len(table) + 1)
    ]
    pd.concat(copies).head(rows).to_csv(path := folder / f"{rows}-{seed}.csv", index=False)
    return path
