"""From tokens to terms and conditions, one construct a module."""
