"""Searching compositions with a trained ensemble."""
