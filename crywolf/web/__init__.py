"""The web table: a FastAPI app, and the page that it serves."""
