"""A visitor's work on disk, and as one file."""
