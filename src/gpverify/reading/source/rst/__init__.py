"""reStructuredText, as Sphinx reads it."""
