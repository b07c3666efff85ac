"""The grammar of named laws, and of the quantities that they determine."""
