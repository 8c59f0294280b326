"""The ensemble that predicts a hydride's Tc: features, training and validation."""
