"""Chains that stand for plainer ones: with units, two signs, a modulus or an arrow."""
