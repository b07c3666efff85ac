"""The numeric check, independent of the kernel and of SymPy."""
