format: crywolf-suite
version: 2
name: tiny-v2
converts: switch
tables:
  - name: wolf-5
    game: wolf
    opponents: [heuristic, gullible]
    deals: 60
    mixed_deals: 60
    study: {against: heuristic, deals: 20, own_table_deals: 40}
  - name: wolf-4
    game: wolf
    options: {num_players: 4}
    opponents: [heuristic, gullible]
    deals: 40
    mixed_deals: 40
  - name: salem-5
    game: salem
    options: {num_players: 5}
    opponents: [heuristic, timid]
    deals: 20
    seat_deals: 30
    impostor_deals: 20

anchors:
  policies: [random, bayes]
  seed: 1692
  scale: 10.0
  win_rates:
    wolf-5:
      seat: [0.021, 0.3938]
      mixed: [0.0269, 0.4066]
    wolf-4:
      seat: [0.0423, 0.4508]
      mixed: [0.0406, 0.4352]
    salem-5:
      town: [0.475, 0.95]
      witches: [0.05, 0.3525]
      seat: [0.5783, 0.655]
      impostors: [0.72, 0.835]
