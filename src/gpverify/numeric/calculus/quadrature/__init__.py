"""Integrating and summing one smooth curve, outward from where its mass lies."""
