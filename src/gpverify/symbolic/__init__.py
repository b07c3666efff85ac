"""Working with SymPy: terms to and from it, and a budget for its calls. Import it lazily."""
