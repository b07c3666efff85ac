"""Claims about maxima, minima and the places at which they are reached."""
