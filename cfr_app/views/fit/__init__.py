"""The sections of the Fit page."""
