"""Steps about densities with no formula, on a page that declares nothing."""
