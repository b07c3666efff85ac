"""Immutable terms exactly as written, with their sorts, traversal, substitution and printing."""

from gpverify.syntax import printing, terms

terms.Node.printer = printing
