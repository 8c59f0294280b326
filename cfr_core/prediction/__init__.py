"""Using a fitted model on new formulas or rows, and explaining what it says."""
