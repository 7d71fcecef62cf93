"""The command line, terminal play and the web app."""
