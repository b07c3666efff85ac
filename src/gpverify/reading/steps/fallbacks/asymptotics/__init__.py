"""Claims about how a formula behaves near a limit: `O`, `o`, `~` and `→`."""
