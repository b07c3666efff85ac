"""The grammar of what has no formula: densities, averages, entropies and unknown functions."""
