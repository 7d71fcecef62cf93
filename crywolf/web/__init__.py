"""The web app: a FastAPI app, and the page that it serves."""
