"""Steps under the laws that a page names: its model, and what is claimed to follow from it."""
