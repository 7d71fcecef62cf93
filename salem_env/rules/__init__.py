"""The rules of Salem."""
