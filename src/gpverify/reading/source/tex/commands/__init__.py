"""The commands of TeX, LaTeX and its packages that decide what math a document holds."""
