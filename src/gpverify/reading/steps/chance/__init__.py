"""Steps about moments and events on a page that declares nothing: its words give the model."""
