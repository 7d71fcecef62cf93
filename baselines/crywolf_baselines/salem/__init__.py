"""The scripted bots of Salem."""
