"""The machinery of expansion: the input, what names mean, and the loop over both."""
