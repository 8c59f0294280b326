"""The two data sets that are included, and the two that are downloaded on request."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from cfr_core.datasets.cleaning import build_dataset
from cfr_core.datasets.dataset import Dataset
from cfr_core.datasets.downloads import OnBytes, RemoteFile, data_folder, fetch, github_url
from cfr_core.datasets.literature import SOURCE, TRAINING_FILE
from cfr_core.datasets.recipe import suggest_recipe
from cfr_core.errors import InputError
from cfr_core.storage import write_atomically
from cfr_core.tables import Table, open_table


@dataclass(frozen=True)
class PublicData:
    """``file`` is the table in the data folder; it differs from ``remote`` when that is a zip."""

    title: str
    credit: str
    file: str
    remote: RemoteFile | None = None
    scope: str = ""

    @property
    def path(self) -> Path:
        return (data_folder() if self.remote else Path(__file__).parent / "data") / self.file

    @property
    def is_present(self) -> bool:
        return self.path.exists() or bool(self.remote and self.remote.path.exists())


DEFAULT_DATA = "literature"
PUBLIC_DATA = {
    "literature": PublicData(
        "Literature",
        f"Each compound's median Tc and first report, adapted from the {SOURCE}. It records neither "
        "pressure nor form; well-known pressure-only and doped-only entries are left out.",
        TRAINING_FILE.name,
    ),
    "bundled": PublicData(
        "Bundled superconductors",
        "6,252 compounds with Tc ≥ 10 K from SuperCon, as cleaned by Stanev et al. (2018).",
        "superconductors.csv",
        scope=" (10 K and above)",
    ),
    "uci": PublicData(
        "UCI Superconductivity",
        "21,263 rows compiled by Hamidieh (2018), doi:10.24432/C53P47, CC BY 4.0.",
        "uci_formulas.csv",
        RemoteFile(
            "superconductivty+data.zip",
            "https://archive.ics.uci.edu/static/public/464/superconductivty+data.zip",
            "87f4490d73390ff94ee01dbf0d7d32abc80b22f2c803d471765cfc46a9f6371e",
        ),
    ),
    "supercon": PublicData(
        "SuperCon",
        "16,414 rows as cleaned by Stanev et al. (2018); Tc = 0 means that none was reported.",
        "Supercon_data.csv",
        RemoteFile(
            "Supercon_data.csv",
            github_url("vstanev1/Supercon", "6e56e577b2239ebb6bebdcaeefc9ba470a3d5ce5", "Supercon_data.csv"),
            "b34a955cc59f7a1556bc92c4b9db559bfd634c03227b7e95337a2e5d69227dd6",
        ),
    ),
}


def public_table(name: str, on_bytes: OnBytes | None = None) -> Table:
    """A public table, downloaded first if it is not in the data folder.

    Parameters
    ----------
    name : str
        A key of ``PUBLIC_DATA``.
    on_bytes : callable, optional
        Told of the download's progress.
    """
    if name not in PUBLIC_DATA:
        raise InputError(
            f"There is no file or data set {name!r}. Give a file, or one of {', '.join(PUBLIC_DATA)}."
        )
    data = PUBLIC_DATA[name]
    if data.remote and data.remote.name == data.file:
        fetch(data.remote, on_bytes)
    elif data.remote and not data.path.exists():
        write_atomically(data.path, _formulas_from_uci_zip(fetch(data.remote, on_bytes)))
    return open_table(data.path, data.title)


def load_dataset(
    name: str | Path = "bundled", *, sheet: str | None = None, decimal: str | None = None, **choices: Any
) -> Dataset:
    """Read a table of your own, or a public one, and describe its rows.

    Parameters
    ----------
    name : str or Path
        A CSV, text, xlsx or Parquet file, or a key of ``PUBLIC_DATA``.
    sheet, decimal : str, optional
        A workbook's sheet, and the decimal mark of cells such as ``1,234``.
    **choices
        Fields of ``Recipe``. The formula, target and condition columns are guessed unless given.

    Returns
    -------
    Dataset
        With ``features``, ``target``, ``bounds`` (rows such as ``<1.8``) and ``left_out``.

    Examples
    --------
    >>> load_dataset("bundled", descriptors="magpie", **CLASSICAL).features.shape[1]
    145
    """
    table = named_table(name, sheet=sheet, decimal=decimal)
    return build_dataset(table, suggest_recipe(table, **choices))


def named_table(name: str | Path, *, sheet: str | None = None, decimal: str | None = None) -> Table:
    """A file, or else the public data set of that name."""
    is_bare_word = isinstance(name, str) and name.isidentifier() and not Path(name[:250]).is_file()
    return public_table(str(name)) if is_bare_word else open_table(name, sheet=sheet, decimal=decimal)


def _formulas_from_uci_zip(path: Path) -> bytes:
    with zipfile.ZipFile(path) as archive, archive.open("unique_m.csv") as stream:
        rows = pd.read_csv(stream, keep_default_na=False)[["material", "critical_temp"]]
    return rows.rename(columns={"material": "formula"}).to_csv(index=False, lineterminator="\n").encode()
