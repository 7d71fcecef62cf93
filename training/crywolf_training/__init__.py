"""Training: self-play PPO with a league, best responses, export, and Stable-Baselines3."""
