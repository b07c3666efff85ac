"""Markdown in its dialects, also as the cells of a notebook."""
