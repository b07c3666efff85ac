"""The choices that the kernel asks for and then checks: see `kernel/advice.py`."""
