"""Steps about random quantities, tried on small probability tables in exact arithmetic."""
