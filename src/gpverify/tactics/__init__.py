"""Untrusted proof search that calls the kernel."""
