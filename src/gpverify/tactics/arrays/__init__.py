"""The search for a proof about vectors and matrices."""
