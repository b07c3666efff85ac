"""Steps about vectors and matrices: what a page says of its letters, their shapes, and roles."""
