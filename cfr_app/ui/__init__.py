"""The building blocks of every page: frame, controls, figures, jobs and the chosen data."""
