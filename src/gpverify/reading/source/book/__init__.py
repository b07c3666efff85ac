"""The macros that a page gets from the book or site that it belongs to."""
