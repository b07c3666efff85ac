"""Steps about moments, events, densities and functions of which a page gives no formula."""
