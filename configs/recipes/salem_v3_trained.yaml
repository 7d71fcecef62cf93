# Salem's `trained-v3`: it learns to be a fair host, and as a guest it keeps to `trained-v2`'s play.
format_version: 3
game: salem
for_side: true
start_from: trained-v2
table_sizes: [7, 5, 10, 7, 5, 7, 4, 10, 7, 5, 12, 7, 6, 10, 7, 5, 8, 7, 9, 7, 11]
steps: 18_000_000
games_per_iteration: 1024
minibatch_size: 1536
optimiser: muon
learning_rate: 1.1e-3
gae_lambda: 0.7
value_lambda: 0.85
ent_coef: 0.001
final_ent_coef: 0
belief_coef: 0.3
blunder_coef: 10
senseless_coef: 3
words_coef: 0.5
fairness: {coef: 0.12, aim: 0.97, max_coef: 1}
as_guest: {teacher: trained-v2, honest_coef: 0.1, hiding_coef: 1}
cover: {coef: 0.02}
network: {width: 48, context: 96, beliefs: true, news: 8}
population:
  self_play: 0.03
  opponents:
    bayes: 0.15
    bayes,talking=0: 0.04
    heuristic: 0.05
    heuristic,talking=0: 0.06
    trained-v1: 0.12
    easy-v2: 0.03
    trained-v2: 0.05
    trained-unaided-v1: 0.08
    medium-v1: 0.06
    easy-v1: 0.06
    random: 0.02
  styles: {bayes: 0.13, heuristic: 0.12}
  whole_side: 0.24
  sides: {witches: 2.5}
  alone: 0.52
  all_but_one: 0.26
  mixed_tables: 0.7
evaluation: {times: 6, games: 50, against: [bayes]}
