"""The rules for derivatives, integrals, series and limits."""
