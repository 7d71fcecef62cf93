# MaskablePPO from Stable-Baselines3 in one seat of Wolf, among bots and its own past snapshots.
format_version: 1
trainer: sb3
game: wolf
