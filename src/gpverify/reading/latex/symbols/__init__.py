"""What is known about the names of a page, for the grammar to consult."""
