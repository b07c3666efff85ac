"""The nodes that speak of a joint law beyond its moments, and how they are written."""
