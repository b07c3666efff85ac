"""The constructs that bind a variable: sums, products, integrals, derivatives and limits."""
