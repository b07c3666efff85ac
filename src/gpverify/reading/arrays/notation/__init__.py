"""The grammar of matrix notation. Its terms have plain symbols, which get their shapes later."""
