"""Small edits of an author's formulas, and what the page says once one is made."""
