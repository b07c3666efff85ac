"""From a step's readings and dependencies to its verdict."""
