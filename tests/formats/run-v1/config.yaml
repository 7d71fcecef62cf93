format_version: 1
trainer: ppo
game: wolf
options: {}
seed: 0
learning_rate: 0.002
gae_lambda: 0.9
ent_coef: 0.05
final_ent_coef: 0.01
vf_coef: 0.5
max_grad_norm: 0.5
shaping: 0.2
device: auto
evaluation:
  times: 0
  games: 1000
  against:
  - heuristic
steps: 600
table_sizes: []
games_per_iteration: 4
minibatch_size: 64
update_epochs: 1
clip_coef: 0.2
belief_coef: 1.0
kl_coef: 0.0
slow_copy_rate: 0.02
start_from: null
workers: 1
network:
  width: 4
  context: 4
  gates: 1
  beliefs: false
  history: 0
imitation:
  teacher: heuristic
  steps: 0
  ent_coef: 0.2
league:
  self_play: 1.0
  snapshots: 1.0
  opponents:
    heuristic: 1.0
  seats: mixed
  snapshot_every: 100
  max_snapshots: 12
