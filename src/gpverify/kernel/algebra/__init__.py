"""The normal form of a term, and the equations and inequalities that follow from it."""
