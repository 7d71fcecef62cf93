"""Salem in words and pictures."""
