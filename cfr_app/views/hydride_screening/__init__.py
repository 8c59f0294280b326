"""The sections of the Hydride screening page."""
