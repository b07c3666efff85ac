"""Claims in, results out."""
