"""The sections of the Probability maps page."""
