"""Immutable terms exactly as written, statements, claims and printing."""
