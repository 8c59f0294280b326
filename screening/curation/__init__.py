"""From published Tc values to training rows."""
