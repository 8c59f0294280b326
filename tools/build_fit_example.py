"""Rebuild the comparison on which the Fit page opens: ``python tools/build_fit_example.py``."""

from cfr_app.views.fit.work import EXAMPLE, example_key
from cfr_core.datasets import load_dataset
from cfr_core.storage import save
from cfr_core.studies.holdout import Holdout
from cfr_core.studies.verdict import judge, run_contest

if __name__ == "__main__":
    holdout = Holdout(load_dataset("literature"))
    contest = run_contest(holdout)
    save({"key": example_key(holdout), "contest": contest}, EXAMPLE, "result")
    print(contest.chosen, judge(holdout, contest.held_out).scores, contest.curve, sep="\n")
