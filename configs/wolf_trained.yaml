# The shipped Wolf policy.
format_version: 1
game: wolf
table_sizes: [5, 4, 5, 6, 5, 7, 5, 4, 5, 8]
steps: 10_000_000
games_per_iteration: 1024
learning_rate: 1.5e-3
ent_coef: 0.015
final_ent_coef: 0.001
belief_coef: 0.3
shaping: 0.2
network: {width: 48, context: 96, gates: 1, beliefs: true}
imitation: {teacher: bayes, steps: 800_000, ent_coef: 0.1}
league: {self_play: 0.2, snapshots: 0.1, snapshot_every: 1_000_000, opponents: {bayes: 0.35, heuristic: 0.35}}
evaluation: {times: 10, games: 1000, against: [heuristic, bayes]}
