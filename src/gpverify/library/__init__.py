"""Distributions and cited facts, as data."""
