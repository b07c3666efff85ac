"""What is wrong with the form of a formula, and shows without reading it. One kind a file."""
