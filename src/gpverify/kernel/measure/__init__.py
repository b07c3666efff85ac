"""The rules for continuity, measurability, probability kernels and Bayes' theorem."""
