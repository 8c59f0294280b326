"""Rebuild the saved result of the Probability maps page: python tools/build_qeg_example.py"""

from cfr_app.views.probability_maps.paper import EXAMPLE
from cfr_core.qeg.paper import paper_dataset, run_paper_study
from cfr_core.storage import save

if __name__ == "__main__":
    study = run_paper_study(paper_dataset())
    save(study, EXAMPLE, "example")
    print(study.comparison.to_frame().round(3).to_string(index=False))
