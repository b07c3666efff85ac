"""Building exact points that satisfy a goal's hypotheses."""
