"""Whether a term is defined, and whether a condition follows from the hypotheses."""
