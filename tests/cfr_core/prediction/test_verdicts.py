import pytest

from cfr_core import load_model
from cfr_core.prediction.series import DopingSeries
from cfr_core.prediction.verdicts import Verdict, assess

VERDICTS = {
    **dict.fromkeys(["NaCl", "Cu", "CuO", "H2O"], Verdict.NOT_EXPECTED),
    **dict.fromkeys(["Nb3Sn", "YBa2Cu3O7", "PdH"], Verdict.EXPECTED),
    **dict.fromkeys(["LaH10", "H3S", "Mg2IrH6"], Verdict.NEEDS_PRESSURE),
    "La3Ni2O7": Verdict.OUTSIDE_THE_DATA,
}


def test_a_number_is_given_only_where_it_is_backed():
    answers = assess(load_model("superconductors"), list(VERDICTS)).set_axis(list(VERDICTS))
    assert answers["verdict"].to_dict() == VERDICTS
    assert answers.index[answers["value"].notna()].tolist() == ["Nb3Sn", "YBa2Cu3O7", "PdH"]
    assert answers.loc[["LaH10", "La3Ni2O7"], ["chance", "probability"]].isna().all(axis=None)
    assert answers.loc["La3Ni2O7", "support"] == "no bilayer nickelate in the data"
    assert answers.loc["Nb3Sn", "tc"] == pytest.approx(18, abs=0.5)


def test_the_dome_goes_down_at_both_ends():
    series = DopingSeries.parse("La2-xSrxCuO4")
    curve = series.curve(load_model("superconductors"), 0, 0.4).set_index("x")["value"]
    assert curve.iloc[0] == curve.iloc[-1] == 0
    assert curve.max() == pytest.approx(38, abs=4)
    assert curve.idxmax() == pytest.approx(0.16, abs=0.03)
    reports = series.published(0, 0.4)
    assert reports.loc[reports["x"].between(0.149, 0.151), "tc"].median() == pytest.approx(37, abs=2)
