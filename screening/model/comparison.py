"""The paper's choice of model: nested cross-validation of six regressors on random rows."""

from collections.abc import Iterable
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cfr_core.evaluation.splits import FOLDS, grouped_folds
from cfr_core.parallel import Runner
from screening.model.filtering import choose_columns
from screening.model.regressors import SEARCH_SPACES, train_model
from screening.model.training_set import training_set
from screening.model.tuning import PRESET_TRIALS, tune
from screening.model.validation import fold_scores


def compare_models(
    formulas: Iterable[str],
    pressures: ArrayLike,
    tc: ArrayLike,
    *,
    trials: int = PRESET_TRIALS["full"],
    physical_features: bool = True,
    random_state: int = 0,
    runner: Runner | None = None,
) -> pd.DataFrame:
    """Score six regressors. Filtering and tuning see only each outer fold's training rows.

    Parameters
    ----------
    formulas, pressures, tc
        As for `HydrideEnsemble.fit`.
    trials : int
        Bayesian trials per model and fold; 0 keeps the usual settings.
    physical_features : bool
    random_state : int
    runner : Runner, optional

    Returns
    -------
    DataFrame
        A row per model: ``rmse``, ``mae``, ``r2``, and their SD between the folds.

    Examples
    --------
    >>> from screening import compare_models, curate, example_reports
    >>> rows = curate(example_reports()).rows
    >>> scores = compare_models(rows["formula"], rows["pressure_gpa"], rows["tc_k"], trials=0)
    """
    runner = runner or Runner()
    _, _, features, tc = training_set(formulas, pressures, tc)
    masks = grouped_folds(np.arange(len(tc)), random_state, even=True)
    filters = runner.map(
        "Filtering features",
        choose_columns,
        [(features[~held], tc[~held], physical_features, random_state) for held in masks],
    )
    tasks = list(product(SEARCH_SPACES, range(FOLDS)))
    results = runner.map(
        "Comparing six models",
        tune_and_predict,
        [(model, features, tc, masks[fold], filters[fold][0], trials, random_state) for model, fold in tasks],
    )
    predicted = {model: np.empty(len(tc)) for model in SEARCH_SPACES}
    for (model, fold), result in zip(tasks, results, strict=True):
        predicted[model][masks[fold]] = result
    return pd.DataFrame([{"model": model, **fold_scores(tc, predicted[model], masks)} for model in predicted])


def tune_and_predict(
    model: str,
    features: np.ndarray,
    tc: np.ndarray,
    held: np.ndarray,
    columns: np.ndarray,
    trials: int,
    seed: int,
) -> np.ndarray:
    inputs = features[:, columns]
    settings = tune(model, inputs[~held], tc[~held], columns, trials, seed)
    return np.maximum(train_model(model, inputs[~held], tc[~held], columns, settings, seed)(inputs[held]), 0)
