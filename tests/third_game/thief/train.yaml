game: thief
steps: 40000
games_per_iteration: 256
minibatch_size: 256
population: {self_play: 1, opponents: {random: 1}}
evaluation: {times: 1, games: 200}
