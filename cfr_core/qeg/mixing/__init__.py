"""New axes, mixed from many features so that the classes come apart."""
