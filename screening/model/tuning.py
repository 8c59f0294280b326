"""Bayesian tuning of a model's settings by five-fold cross-validation."""

import numpy as np

from cfr_core.evaluation.splits import grouped_folds
from screening.model.regressors import SEARCH_SPACES, Settings, train_model, usual_settings

# Bayesian trials per model. The quick preset keeps the usual settings.
PRESET_TRIALS = {"quick": 0, "full": 12}
_RANDOM_TRIALS = 5


def tune(
    model: str, inputs: np.ndarray, tc: np.ndarray, columns: np.ndarray, trials: int, seed: int
) -> Settings:
    """The best of ``trials`` settings, of which the usual ones are the first."""
    if trials < 2:
        return usual_settings(model)
    import optuna

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)  # creating a study is otherwise announced
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed)
    )
    optuna.logging.set_verbosity(verbosity)
    study.enqueue_trial(usual_settings(model))
    masks = grouped_folds(np.arange(len(tc)), seed, even=True)
    for _ in range(trials):
        trial = study.ask()
        settings = {
            name: trial.suggest_int(name, int(low), int(high), log=True)
            if isinstance(usual, int)
            else trial.suggest_float(name, low, high, log=True)
            for name, (usual, low, high) in SEARCH_SPACES[model].items()
        }
        squared_error = 0.0
        for held in masks:
            predict = train_model(model, inputs[~held], tc[~held], columns, settings, seed)
            squared_error += np.sum((predict(inputs[held]) - tc[held]) ** 2)
        study.tell(trial, squared_error)
    return study.best_params
