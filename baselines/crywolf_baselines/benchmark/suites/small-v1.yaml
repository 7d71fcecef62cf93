# For language models: a few thousand calls. Results cite this suite by name, so it is never edited.
format: crywolf-suite
version: 2
name: small-v1
converts: switch
tables:
  - name: wolf-5
    game: wolf
    options: {num_players: 5}
    opponents: [heuristic, bayes]
    deals: 64
    study: {against: bayes, deals: 16}
  - name: salem-5
    game: salem
    options: {num_players: 5}
    opponents: [heuristic]
    deals: 24
anchors:
  policies: [random, bayes]
  seed: 1692
  scale: 100
  win_rates:
    wolf-5: {seat: [0.0123, 0.2944]}
    salem-5: {town: [0.48, 0.9396], witches: [0.0508, 0.3758]}
