"""Stable-Baselines3: a native VecEnv, a per-seat policy, a trainer, and zips as policies."""
