"""Statements under named laws, reduced to integrals and sums that the other rules prove."""
