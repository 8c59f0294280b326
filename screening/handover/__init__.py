"""What a shortlist hands to a DFT structure search."""
