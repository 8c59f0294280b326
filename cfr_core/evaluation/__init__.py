"""Splits, scores, intervals and support. It imports no model and no figure."""
