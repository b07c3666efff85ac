"""The Python way in: declarations, chains and claims."""
