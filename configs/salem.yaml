# The quickstart: imitate the heuristic bot briefly, then PPO with it in most games.
format_version: 1
game: salem
options: {reward: zero_sum}
steps: 4_500_000
workers: 2
games_per_iteration: 512
belief_coef: 0.2
network: {width: 32, context: 64, gates: 1}
imitation: {teacher: heuristic, steps: 600_000}
league: {self_play: 0.1, opponents: {heuristic: 0.9}}
evaluation: {times: 8, games: 500}
