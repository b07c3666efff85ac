"""Formulas that are one slip away from a standard one, such as a normal density with no ½."""
