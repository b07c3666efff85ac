"""Moments and probabilities, reduced to statements about numbers that the other rules prove."""
