"""The role, the readings and the excuse of a relation about arrays."""
