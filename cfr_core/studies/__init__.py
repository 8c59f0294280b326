"""Comparing models on repeated, seeded splits."""
