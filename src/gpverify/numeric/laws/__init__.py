"""The numeric check of a statement under named laws. It shares no lowering with the kernel."""
