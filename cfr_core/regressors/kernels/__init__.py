"""The compiled loops behind the regressors."""
