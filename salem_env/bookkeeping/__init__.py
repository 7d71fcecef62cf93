"""What the rules report as they go: who knows what, and the counts that observations show."""
