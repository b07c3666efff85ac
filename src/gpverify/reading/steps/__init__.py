"""The role of each relation, and the statements that it may be read as."""
