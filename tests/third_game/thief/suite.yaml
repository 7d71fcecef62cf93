format: crywolf-suite
version: 1
name: thief-v1
tables:
  - {name: thief-4, game: thief, opponents: [random], deals: 200, study: {against: random, deals: 200}}
