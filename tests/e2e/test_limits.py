"""Each stated limit, met and passed, in a process with capped memory and CPU time."""

import sys

import pytest
from driving import run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

CAPPED = """
import io, resource, zipfile
import numpy as np, pandas as pd, pytest
from cfr_core import InputError, SplineCFR, featurize, storage
from cfr_core.datasets import build_dataset, suggest_recipe
from cfr_core.tables import open_table

resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (90, 90))

def load(data):
    table = open_table(data)
    return build_dataset(table, suggest_recipe(table))

def refused(cause, work, *arguments):
    with pytest.raises(InputError, match=cause):
        work(*arguments)
"""


def test_inputs_at_the_limits_are_read(tmp_path):
    run_python(
        CAPPED
        + """
assert len(load(b"formula,Tc\\n" + b"MgB2,39\\nNb3Sn,18\\n" * 250_000)) == 500_000
wide = pd.DataFrame(np.random.default_rng(0).random((20, 2000))).add_prefix("x")
assert load(wide.to_csv(index=False).encode()).features.shape == (20, 1999)
assert len(load(b"formula,Tc,note\\n" + (b"MgB2,39," + b"x" * 20_000 + b"\\n") * 10_400)) == 10_400
assert featurize(["(" * 249 + "H2" + ")" * 249], "magpie").shape == (1, 145)
""",
        tmp_path,
    )


def test_inputs_past_the_limits_are_refused(tmp_path):
    run_python(
        CAPPED
        + """
with open("huge.csv", "wb") as sparse:
    sparse.truncate(2**32)
refused("200 MB", open_table, "huge.csv")
refused("500,000 rows", open_table, b"a,b\\n" + b"1,2\\n" * 40_000_000)
refused("columns", open_table, b"1," * 20_000_000)
refused("500", featurize, ["H" * 10**8])
refused("coefficients", SplineCFR().fit, np.random.default_rng(0).random((50, 2000)), np.arange(50))
with zipfile.ZipFile("big.tcx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
    for block in range(65):
        archive.writestr(str(block), bytes(2**24))
refused("1 GB", storage.load, "big.tcx", "workspace")
""",
        tmp_path,
    )
