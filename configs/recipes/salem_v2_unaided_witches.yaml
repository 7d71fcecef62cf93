# The last stage of Salem's `trained-unaided-v2`: it is often all the witches, whose moves weigh most in a win.
# At the first stage's learning rate and lambdas, its witches grow weaker.
format_version: 3
game: salem
for_side: true
start_from: runs/salem_v2_unaided/policy.safetensors
table_sizes: [7, 5, 10, 7, 5, 10, 4, 7, 5, 12, 7, 10, 5, 8]
steps: 9_000_000
games_per_iteration: 1024
iterations_per_round: 2
minibatch_size: 3072
optimiser: muon
learning_rate: 7e-4
gae_lambda: 0.9
value_lambda: 0.95
ent_coef: 0
final_ent_coef: 0
belief_coef: 0.3
blunder_coef: 5
network: {width: 32, context: 64}
population:
  self_play: 0
  opponents: {bayes: 0.28, trained-v1: 0.12, heuristic: 0.1, medium-v1: 0.06, trained-unaided-v1: 0.06}
  styles: {bayes: 0.2, heuristic: 0.18}
  whole_side: 0.5
  sides: {witches: 8}
  alone: 0.8
  mixed_tables: 0.9
evaluation: {times: 2, games: 50, against: [bayes]}
