"""The sections of the Extrapolation page."""
