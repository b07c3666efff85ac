"""Repairs of a failing step about vectors and matrices."""
