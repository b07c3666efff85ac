"""From the text of one formula to a tree of tokens, in one spelling."""
