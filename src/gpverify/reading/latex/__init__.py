"""From LaTeX math to terms: tokens, a parser driven by a symbol table, and displays."""
