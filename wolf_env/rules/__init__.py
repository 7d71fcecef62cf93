"""The rules of Wolf."""
