"""The value of a term, and the truth of a condition, at one exact point."""
