"""The step of each relation: the statements that it may be read as, and its excuse."""
