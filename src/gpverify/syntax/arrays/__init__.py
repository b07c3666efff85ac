"""The nodes that speak of vectors and matrices, and how they are written."""
