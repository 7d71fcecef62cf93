"""Showing any game to people, in words and pictures."""
