"""`crywolf speed`: what it times, and how."""
