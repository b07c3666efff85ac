"""The trusted part, and the only maker of theorems."""
