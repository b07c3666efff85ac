"""A term as a smooth function of one variable, and the zeros of such a function."""
