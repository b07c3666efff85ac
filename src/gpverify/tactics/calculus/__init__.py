"""The search for the values of integrals, series, derivatives and limits."""
