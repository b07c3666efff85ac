"""From a goal about vectors and matrices to one about numbers, by a normal form."""
