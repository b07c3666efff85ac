"""One claim in depth, for the `explain` command."""
