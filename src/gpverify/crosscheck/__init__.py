"""A second check of a step, by SymPy, mpmath and Hypothesis. It uses no kernel or evaluator."""
