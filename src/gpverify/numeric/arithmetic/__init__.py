"""Real numbers, exact or as Arb balls, and the operators on them. Nothing here evaluates a term."""
