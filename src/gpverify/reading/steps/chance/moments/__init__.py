"""Steps about moments and events, on a page whose words give the model."""
