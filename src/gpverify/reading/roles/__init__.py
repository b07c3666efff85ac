"""The role of each relation: a definition, a supposition, a model statement or a claim.

A role follows from where a relation stands, and never from whether it holds.
"""
