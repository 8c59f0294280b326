import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfr_core.formulas import SYMBOLS
from cfr_core.regressors import Samples
from cfr_core.regressors.domain import LIKE_TRAINING, Domain

SERIES = ["Nb{}Ti{}", "Nb{}Zr{}", "Mo{}Re{}"]
TABLE = [series.format(100 - x, x) for series in SERIES for x in range(5, 60, 5)]


@pytest.mark.parametrize(
    ("others", "formula", "reason"),
    [
        ([], "Nb77Ti23", LIKE_TRAINING),
        ([], "Nb", LIKE_TRAINING),
        ([], "Nb3Sn", "no Sn in your table"),
        ([], "Nb20Ti80", "nearest sample is 25% of atoms away"),
        (["Fe", "As", "Ba"], "BaFe2As2", "no Fe–As compound in your table"),
        (["Fe", "As", "Ba"], "Nb65Ti20Mo15", "no Mo–Nb compound in your table"),
    ],
)
def test_reasons_are_chemical(others, formula, reason):
    domain = Domain(Samples.read(TABLE + others), "your table")
    assert domain.support(Samples.read([formula])).tolist() == [reason]


def test_copies_do_not_narrow_what_counts_as_near():
    rows = np.repeat(np.arange(10.0), 3)[:, None] * [1, 1]
    support = Domain(Samples(None, rows)).support(Samples(None, np.array([[4.5, 4.5], [1, 8], [10, 9]])))
    assert support.tolist() == [
        LIKE_TRAINING,
        "far from the training data",
        "column 1 outside the training range",
    ]


@settings(max_examples=25)
@given(
    st.lists(
        st.dictionaries(st.sampled_from(SYMBOLS[1:]), st.integers(1, 9), min_size=1, max_size=6), min_size=1
    )
)
def test_every_training_row_is_supported(compounds):
    samples = Samples.read(["".join(f"{symbol}{n}" for symbol, n in each.items()) for each in compounds])
    assert set(Domain(samples).support(samples)) == {LIKE_TRAINING}
