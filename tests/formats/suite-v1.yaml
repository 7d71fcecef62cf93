format: crywolf-suite
version: 1
name: tiny
tables:
  - name: wolf
    game: wolf
    options: {max_laps: 4}
    opponents: [heuristic, gullible]
    deals: 60
    study: {against: heuristic, deals: 100}
  - name: salem
    game: salem
    options: {num_players: 5}
    opponents: [heuristic]
    deals: 30
    also_one_seat: true
    study: {against: heuristic, deals: 40}
