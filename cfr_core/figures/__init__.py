"""Plotly figures. Each function takes a result and returns a figure; none shows or saves it."""
