"""LaTeX documents, and the macros that every format may define."""
