"""What Tokuyama et al. (arXiv:2512.20228) report, on their own data, to show beside our results."""

import pandas as pd

from screening.curation.lookup import paper_candidates
from screening.search.screen import Screen

# Their Table 2: RMSE in K by nested cross-validation on random rows.
PAPER_RMSE = {
    "Ridge": 64.1,
    "SVR": 47.3,
    "Decision tree": 50.8,
    "Random forest": 40.8,
    "Gradient boosting": 39.2,
    "XGBoost": 38.5,
}


def beside_paper(screen: Screen) -> pd.DataFrame:
    """The candidates of their Tables 3 and 4, each with our best point and rank on the whole grid."""
    return paper_candidates().merge(screen.best(), on=["pressure_gpa", "a", "b"])
