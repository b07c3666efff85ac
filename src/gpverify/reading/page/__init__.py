"""A page as a sequence of formulas, each with the words and the section around it."""
