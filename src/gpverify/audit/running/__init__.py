"""What a run needs besides mathematics: files, worker processes, the cache and the baseline."""
