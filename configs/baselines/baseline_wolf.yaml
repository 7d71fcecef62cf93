# The budget and the network of the stored baselines in Wolf. Set `algorithm`.
format_version: 3
game: wolf
steps: 1_000_000
games_per_iteration: 192
iterations_per_round: 2
optimiser: muon
learning_rate: 6e-3
gae_lambda: 0.7
value_lambda: 0.85
ent_coef: 0.05
final_ent_coef: 0.005
shaping: 0.2
network: {width: 32, context: 64}
evaluation: {times: 6, games: 400}
