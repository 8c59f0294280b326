"""Figures of the hydride screen. Each function takes a result and returns a figure."""
