"""Wolf in words and pictures."""
