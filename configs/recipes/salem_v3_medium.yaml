# Salem's `medium-v3`: it learns the manners of `trained-v3`, while a magnet holds it near `medium-v2`.
format_version: 3
game: salem
for_side: true
start_from: medium-v2
table_sizes: [7, 5, 10, 7, 4, 7, 12, 7, 6, 5, 8, 7, 9, 10]
steps: 5_000_000
games_per_iteration: 256
minibatch_size: 1024
optimiser: muon
learning_rate: 1.5e-3
gae_lambda: 0.7
value_lambda: 0.85
ent_coef: 0
final_ent_coef: 0
belief_coef: 0.25
blunder_coef: 10
senseless_coef: 3
words_coef: 1
fairness: {coef: 0.7, aim: 1, max_coef: 2.5}
magnet: {policy: medium-v2, coef: 0.1}
network: {width: 32, context: 64, beliefs: true, news: 8}
population:
  self_play: 0.05
  opponents:
    bayes: 0.1
    bayes,talking=0: 0.06
    heuristic: 0.06
    heuristic,talking=0: 0.08
    trained-v1: 0.09
    trained-v2: 0.08
    trained-unaided-v1: 0.08
    medium-v1: 0.06
    easy-v1: 0.06
    random: 0.03
  styles: {bayes: 0.13, heuristic: 0.12}
  whole_side: 0.1
  all_but_one: 0.6
  mixed_tables: 0.5
evaluation: {times: 1, games: 50}
