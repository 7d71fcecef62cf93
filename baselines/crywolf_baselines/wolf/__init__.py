"""The scripted bots of Wolf."""
