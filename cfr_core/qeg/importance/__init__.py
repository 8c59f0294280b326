"""Which features matter, alone and in groups."""
