"""Left sides that the earlier formulas of a section fix, so that a first value is a claim."""
