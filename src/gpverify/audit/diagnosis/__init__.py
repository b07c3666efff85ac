"""What is wrong with a false step, in the author's terms."""
