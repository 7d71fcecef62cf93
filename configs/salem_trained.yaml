# The shipped Salem policy.
format_version: 1
game: salem
options: {reward: zero_sum}
table_sizes: [7, 5, 7, 9, 7, 4, 7, 12, 7, 6, 7, 8, 7, 5, 10, 7, 4, 11]
steps: 20_000_000
games_per_iteration: 384
learning_rate: 1.5e-3
ent_coef: 0.01
final_ent_coef: 0.003
belief_coef: 0.2
network: {width: 48, context: 96, gates: 1, beliefs: true}
imitation: {teacher: bayes, steps: 800_000, ent_coef: 0.1}
league: {self_play: 0.1, snapshots: 0.15, snapshot_every: 1_500_000, opponents: {bayes: 0.5, heuristic: 0.25}}
evaluation: {times: 20, games: 300, against: [heuristic, bayes]}
