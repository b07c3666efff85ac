"""Calculations from the probabilities that a page gives as numbers."""
