"""A report and its exports: standalone HTML, a PowerPoint deck and a zip of the numbers."""
