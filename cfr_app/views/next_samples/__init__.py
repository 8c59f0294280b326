"""The Next samples page."""
