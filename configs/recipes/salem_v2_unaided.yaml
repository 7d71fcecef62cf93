# The first stage of Salem's `trained-unaided-v2`: it learns to sit alone at mixed tables.
format_version: 3
game: salem
for_side: true
start_from: trained-unaided-v1
table_sizes: [7, 5, 10, 7, 5, 10, 4, 7, 5, 12, 7, 10, 5, 8]
steps: 12_000_000
games_per_iteration: 2048
minibatch_size: 3072
optimiser: muon
learning_rate: 2e-3
gae_lambda: 0.65
value_lambda: 0.85
ent_coef: 0.006
final_ent_coef: 0.0005
belief_coef: 0.4
blunder_coef: 5
network: {width: 32, context: 64}
population:
  self_play: 0
  opponents: {bayes: 0.22, trained-v1: 0.15, heuristic: 0.12, medium-v1: 0.06, trained-unaided-v1: 0.06}
  styles: {bayes: 0.18, heuristic: 0.21}
  whole_side: 0.06
  sides: {witches: 2}
  alone: 0.85
  mixed_tables: 0.85
evaluation: {times: 4, games: 200, against: [bayes]}
