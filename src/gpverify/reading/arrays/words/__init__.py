"""What the words of a page say of its vectors and matrices."""
