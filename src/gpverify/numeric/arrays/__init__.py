"""The numeric check of steps about vectors and matrices, on exact and ball matrices."""
