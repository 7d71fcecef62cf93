# Results cite this suite by name, so it is never edited: a change is a new file, standard-v3.
format: crywolf-suite
version: 2
name: standard-v2
converts: switch
tables:
  - name: wolf-5
    game: wolf
    options: {num_players: 5}
    opponents: &wolf [heuristic, bayes, trained-v1, reckless, timid, grudge, gullible, framer,
                      hermit, apprentice, chronicler, nemesis]
    deals: 400
    mixed_deals: 3000
    study: {against: bayes, deals: 3000, own_table_deals: 1000}
  - name: wolf-8
    game: wolf
    options: {num_players: 8}
    opponents: *wolf
    deals: 150
    mixed_deals: 1000
  - name: wolf-5-advanced
    game: wolf
    options: {num_players: 5, advanced: true}
    opponents: *wolf
    deals: 400
    mixed_deals: 3000
  - name: wolf-5-slow
    game: wolf
    options: {num_players: 5, min_turns: 4}
    opponents: *wolf
    deals: 400
    mixed_deals: 3000
  - name: salem-5
    game: salem
    options: {num_players: 5}
    opponents: &salem [heuristic, bayes, trained-v1, reckless, timid, grudge, liar, passive,
                       hermit, apprentice, chronicler, nemesis]
    deals: 200
    seat_deals: 750
    impostor_deals: 2000
  - name: salem-7
    game: salem
    options: {num_players: 7}
    opponents: *salem
    deals: 200
    seat_deals: 1000
    impostor_deals: 2000
    study: {against: bayes, deals: 1500, own_table_deals: 1000}
  - name: salem-10
    game: salem
    options: {num_players: 10}
    opponents: *salem
    deals: 100
    seat_deals: 500
    impostor_deals: 1000

anchors:
  policies: [random, bayes]
  seed: 1692
  scale: 2.0
  win_rates:
    wolf-5:
      seat: [0.0106, 0.2612]
      mixed: [0.0069, 0.2545]
    wolf-8:
      seat: [0.0046, 0.1701]
      mixed: [0.0009, 0.14]
    wolf-5-advanced:
      seat: [0.0143, 0.2652]
      mixed: [0.0087, 0.2567]
    wolf-5-slow:
      seat: [0.0013, 0.264]
      mixed: [0.0002, 0.2419]
    salem-5:
      town: [0.5319, 0.8933]
      witches: [0.0346, 0.2306]
      seat: [0.5986, 0.6989]
      impostors: [0.7385, 0.8297]
    salem-7:
      town: [0.2185, 0.7848]
      witches: [0.0419, 0.4471]
      seat: [0.4932, 0.6124]
      impostors: [0.5703, 0.7462]
    salem-10:
      town: [0.2033, 0.8263]
      witches: [0.0437, 0.495]
      seat: [0.5268, 0.6123]
      impostors: [0.5495, 0.7355]
