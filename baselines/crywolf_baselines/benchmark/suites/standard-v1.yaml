# Results cite this suite by name, so it is never edited: a change is a new file, standard-v2.
format: crywolf-suite
version: 1
name: standard-v1
tables:
  - name: wolf-5
    game: wolf
    options: {num_players: 5}
    opponents: &wolf [heuristic, bayes, reckless, timid, grudge, gullible, framer]
    deals: 2000
    study: {against: bayes, deals: 4000}
  - name: wolf-8
    game: wolf
    options: {num_players: 8}
    opponents: *wolf
    deals: 500
  - name: wolf-5-advanced
    game: wolf
    options: {num_players: 5, advanced: true}
    opponents: *wolf
    deals: 2000
  - name: wolf-5-slow
    game: wolf
    options: {num_players: 5, min_turns: 4}
    opponents: *wolf
    deals: 2000
  - name: salem-5
    game: salem
    options: {num_players: 5}
    opponents: &salem [heuristic, bayes, reckless, timid, grudge, liar, passive]
    deals: 1000
  - name: salem-7
    game: salem
    options: {num_players: 7}
    opponents: *salem
    deals: 1000
    also_one_seat: true
    study: {against: bayes, deals: 3000}
  - name: salem-10
    game: salem
    options: {num_players: 10}
    opponents: *salem
    deals: 500
