# The quickstart: pure self-play, with no exact beliefs, so the network must learn to deduce.
format_version: 1
game: wolf
steps: 7_000_000
workers: 2
games_per_iteration: 512
ent_coef: 0.05
final_ent_coef: 0.01
belief_coef: 1.0
shaping: 0.2
network: {width: 48, context: 64, gates: 1}
evaluation: {times: 10, games: 1000}
