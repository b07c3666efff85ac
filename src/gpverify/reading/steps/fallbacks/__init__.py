"""Ways to check a claim that cannot be read in full."""
