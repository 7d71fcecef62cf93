# The budget and the network of the stored baselines in Salem. Set `algorithm`.
format_version: 3
game: salem
for_side: true
steps: 750_000
games_per_iteration: 64
iterations_per_round: 4
optimiser: muon
learning_rate: 5e-3
gae_lambda: 0.6
value_lambda: 0.85
ent_coef: 0.05
final_ent_coef: 0.005
network: {width: 32, context: 64}
evaluation: {times: 5, games: 100}
