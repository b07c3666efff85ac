"""Where to look for a failure, and how to simplify the one that is found."""
