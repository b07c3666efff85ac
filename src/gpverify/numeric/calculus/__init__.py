"""The values of integrals, long sums, limits and derivatives at a point."""
