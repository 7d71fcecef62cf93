# Wolf: the corners of the rules, what each seat is told, and the positions that are refused.
# In *five the identities are wolf, shepherd, hunter, dog, sheep.

# ---- cards and clues

- name: a shepherd with the wolf card is a wolf, tells the truth and names one seat
  <<: &basic {game: wolf, options: {num_players: 5}}
  position:
    cards: &no_shepherd [[wolf, shepherd_masked], [hunter_masked, dog_masked], [hunter, sheep], [dog, sheep], [sheep, sheep]]
    start: 0
  steps: ["0: look 4", expect: {clues: [[0, 4, sheep]]}, "1: look 4", "2: look 4", "3: look 4", "4: look 1",
    "0: declare", "0: name 4", {next: 1, legal: [declare]}]

- name: both identity questions, of every identity
  <<: *basic
  position:
    cards: &five [[wolf, sheep], [shepherd_masked, dog_masked], [hunter, hunter_masked], [dog, sheep], [sheep, sheep]]
    questions: [&both [wolf_hunter_shepherd, sheep_hunter_shepherd], *both, *both, *both, []]
    start: 0
  steps: [
    "0: ask 4 wolf_hunter_shepherd", "1: ask 0 wolf_hunter_shepherd", "2: ask 3 wolf_hunter_shepherd",
    "3: ask 2 wolf_hunter_shepherd", "4: look 0",
    "0: ask 4 sheep_hunter_shepherd", "1: ask 0 sheep_hunter_shepherd", "2: ask 1 sheep_hunter_shepherd",
    "3: ask 2 sheep_hunter_shepherd",
    expect: {answers: [
      [0, 4, wolf_hunter_shepherd, false], [1, 0, wolf_hunter_shepherd, true], [2, 3, wolf_hunter_shepherd, false],
      [3, 2, wolf_hunter_shepherd, true], [0, 4, sheep_hunter_shepherd, true], [1, 0, sheep_hunter_shepherd, false],
      [2, 1, sheep_hunter_shepherd, true], [3, 2, sheep_hunter_shepherd, true]]}]

- name: questions are about characters, not appearances, and may be repeated
  game: wolf
  options: {num_players: 5, advanced: true}
  position:
    cards: [[wolf, sheep], [shepherd_as_hunter, dog_as_wolf], [hunter_as_sheep, dog], [sheep_as_dog, sheep], [hunter, sheep]]
    questions: [[has_hunter, has_hunter], [has_sheep], [has_dog], [has_hunter], [has_dog]]
    start: 0
  steps: [
    "0: ask 1 has_hunter", "1: ask 2 has_sheep", "2: ask 3 has_dog", "3: ask 2 has_hunter", "4: ask 1 has_dog",
    "0: ask 1 has_hunter",
    expect: {answers: [[0, 1, has_hunter, false], [1, 2, has_sheep, false], [2, 3, has_dog, false],
                       [3, 2, has_hunter, true], [4, 1, has_dog, true], [0, 1, has_hunter, false]]}]

- name: the disguised shepherd looks like a hunter, and the disguised dog like a wolf
  game: wolf
  options: {num_players: 5, advanced: true}
  position:
    cards: [[wolf, dog_as_wolf], [shepherd_as_hunter, hunter], [hunter_as_sheep, sheep], [sheep_as_dog, dog], [sheep, sheep]]
    start: 2
  steps: ["2: look 0", "3: look 1", "4: look 2", expect: {clues: [[2, 0, wolf], [3, 1, hunter], [4, 2, sheep]]}]

- name: only the looker learns the card, even a lying one
  <<: *basic
  position: {cards: *five, start: 1}
  steps: ["1: look 4", {told: {1: 'the clue is "wolf". The card is sheep.', 0: 'the clue is "wolf".'}, not_told: {0: The card is, 4: The card is},
    sees: {1: {seen: {3: [1, 0, 0, 0, 0, 0, 0, 0]}, tokens: {0: {3: [0, 0, 0, 1, 0]}}}, 0: {seen: {4: [0, 0, 0, 0, 0, 0, 0, 0]}}}}]

# ---- the end of a round

- name: min_turns delays declaring
  game: wolf
  options: {num_players: 4, min_turns: 2}
  position: {start: 0, questions: [[has_dog], [], [], []]}
  steps: ["0: look 4", "1: look 4", "2: look 4", "3: look 4", illegal: [declare],
    "0: ask 1 has_dog", "1: look 4", "2: look 4", "3: look 4", legal: [declare]]

- name: one declaration ends the round if the rest are barred, and a bar lasts one round
  <<: *basic
  position: {cards: *five, start: 0, barred: [1, 2, 3, 4]}
  steps: ["0: look 4", "1: look 4", "2: look 4", "3: look 4", "4: look 0", "0: declare", "0: name 4",
    only: [abstain, name nobody, name 0, name 2, name 3, name 4], "1: abstain", "2: abstain", "3: abstain", "4: abstain",
    expect: {round: 2, start: 1, barred: [], scores: [2, 0, 0, 0, 0]}]

- name: with everyone barred, the round runs to the lap cap, and the dummy never starts
  game: wolf
  options: {num_players: 4, max_laps: 2}
  position: {start: 3, barred: [0, 1, 2, 3]}
  steps: ["3: look 4", "0: look 4", "1: look 4", "2: look 4", illegal: [declare], "3: look 4", "0: look 4", "1: look 4", "2: look 4",
    "0: abstain", "1: abstain", "2: abstain", "3: abstain", {next: 0, expect: {start: 0, round: 2}, illegal: [declare]}]

- name: the lap cap ends a round with one declarer, after whom the next round starts
  game: wolf
  options: {num_players: 4, max_laps: 2}
  position: {cards: *five, start: 1}
  steps: ["1: look 4", "2: look 4", "3: look 4", "0: look 4", "1: look 4", "2: look 4", "3: declare", "3: name 0", "3: name 2", "0: look 4",
    "0: abstain", "1: abstain", "2: abstain", expect: {start: 0, scores: [0, 0, 0, 2]}]

- name: the last declarer in time, not the highest seat, decides who starts
  <<: *basic
  position: {cards: *five, start: 4}
  steps: ["4: look 0", "0: look 4", "1: look 4", "2: look 4", "3: look 4", "4: declare", "4: name 3", "4: name 2", "0: declare", "0: name 4",
    "1: abstain", "2: abstain", "3: abstain", expect: {start: 1, scores: [2, 0, 0, 0, 2]}]

- name: eight players need three declarations, and either of two wolves is right
  game: wolf
  options: {num_players: 8}
  position:  # wolf, wolf, shepherd, hunter, hunter, dog, dog, sheep
    cards: [[wolf, sheep], [wolf, sheep], [shepherd_masked, sheep], [hunter, hunter], [hunter_masked, sheep], [dog, dog], [dog_masked, sheep], [sheep, sheep]]
    start: 3
  steps: ["3: look 7", "4: look 7", "5: look 7", "6: look 7", "7: look 0", "0: look 7", "1: look 7", "2: look 7",
    "3: declare", "3: name 0", "3: name 5", "4: declare", "4: name 1", "4: name 6", {next: 5, legal: [look 0]},
    "5: declare", "5: name 1", "5: name 3", "0: name 7", "1: name 2", "2: abstain", "6: abstain", "7: name 6", "7: name 4",
    expect: {scores: [1, 0, 0, 2, 2, 2, 0, 1], mistakes: [0, 1, 0, 0, 0, 0, 0, 0], start: 6}]

- name: nothing seen, asked or answered carries over to the next round
  <<: *basic
  position: {cards: *five, questions: [[], [has_dog], [has_sheep], [], []], start: 0, barred: [1, 2, 3, 4]}
  steps: ["0: look 4", "1: ask 0 has_dog", "2: ask 0 has_sheep", "3: look 4", "4: look 0", "0: declare", "0: name 4",
    "1: abstain", "2: abstain", "3: abstain", "4: abstain",
    sees: {0: {seen: {4: [0, 0, 0, 0, 0, 0, 0, 0]}, tokens: {0: {4: &none [0, 0, 0, 0, 0]}}, said_no: {0: *none}, said_yes: {0: *none},
               asked: {1: *none}, turns: *none, declared: *none, named: {4: [0, 0]}, questions_left: [2, 2, 2, 2, 2]}}]

# ---- guesses and scores

- name: nobody is right only when no seat has the identity, and the dummy counts
  game: wolf
  options: {num_players: 4, max_laps: 2}
  position:  # wolf, shepherd, hunter, hunter; the dummy is the only sheep, and nobody is a dog
    cards: [[wolf, dog], [shepherd_masked, dog_masked], [hunter, sheep], [hunter_masked, sheep], [sheep, sheep]]
    start: 0
  steps: ["0: look 4", "1: look 4", "2: look 4", "3: look 4", "0: look 4", "1: look 4", "2: look 4", "3: look 4",
    "0: name nobody", "1: name 0", "1: name 4", "2: name 0", "2: name nobody", "3: name nobody", legal: [name nobody], "3: name nobody",
    expect: {scores: [0, 1, 1, 0], mistakes: [1, 0, 0, 1], barred: [0, 3]}]

- name: the order of the names matters, and two wrong names are one mistake
  <<: *basic
  position: {cards: *five, start: 2}
  steps: ["2: look 4", "3: look 4", "4: look 0", "0: look 4", "1: look 2",
    "2: declare", "2: name 3", "2: name 0", "3: declare", "3: name 0", "3: name 4", "0: abstain", "1: abstain", "4: abstain",
    expect: {scores: [0, 0, 0, 0, 0], mistakes: [0, 0, 1, 1, 0]}]

- name: the shepherd scores for each fooled hunter or dog, once for many tokens, even abstaining, even for a late token
  <<: *basic
  position: {cards: *five, start: 2}
  steps: ["2: look 4", "3: look 4", "4: look 0", "0: look 4", "1: look 0",
    "2: declare", "2: name 4", "2: name 3", "3: look 4", "4: look 0", "0: look 4", "1: look 4",
    "3: look 4", "4: look 0", "0: look 4", "1: look 4", "3: declare", "3: name 4", "3: name 2",
    "0: name 4", "1: abstain", "4: abstain", expect: {scores: [1, 2, 0, 0, 0]}]

- name: the shepherd scores nothing for the true wolf, a second name or a fooled sheep
  <<: *basic
  position: {cards: *five, start: 1}
  steps: ["1: look 0", "2: look 4", "3: look 4", "4: look 0", "0: look 4",
    "1: look 3", "2: look 4", "3: look 4", "4: declare", "4: name 3", "4: name 2", "0: look 4", "1: look 4",
    "2: declare", "2: name 0", "2: name 3", "0: abstain", "1: abstain", "3: name nobody", "3: name 4",
    expect: {scores: [0, 0, 2, 0, 2]}]

- name: the shepherd scores nothing for an unknown token, and scores despite a wrong guess
  game: wolf
  options: {num_players: 4, max_laps: 2}
  position:  # shepherd, hunter, hunter, wolf; the dummy is a sheep
    cards: [[shepherd_masked, dog], [hunter_masked, dog_masked], [hunter, sheep], [wolf, sheep], [sheep, sheep]]
    start: 0
  steps: ["0: look 1", "1: look 4", "2: look 4", "3: look 4", "0: look 4", "1: look 4", "2: look 4", "3: look 4",
    "0: name 1", "0: name 2", "1: name 4", "1: name nobody", "2: name 1", "2: name nobody", "3: abstain",
    expect: {scores: [1, 0, 0, 0], mistakes: [1, 1, 1, 0]}]

- name: an honest wolf token earns the shepherd nothing
  game: wolf
  options: {num_players: 4, max_laps: 2, advanced: true}
  position:  # shepherd, hunter, hunter, wolf; the dummy is a dog, one of whose cards looks like a wolf
    cards: [[shepherd_as_hunter, dog], [hunter_as_sheep, sheep], [hunter, sheep], [wolf, sheep], [dog_as_wolf, sheep_as_dog]]
    start: 0
  steps: ["0: look 3", "1: look 4", "2: look 4", "3: look 4", "0: look 3", "1: look 4", "2: look 4", "3: look 4",
    "0: abstain", "1: name 4", "1: name 3", "2: abstain", "3: abstain", expect: {scores: [0, 0, 0, 0]}]

- name: guesses stay secret until all are in
  <<: *basic
  position: {cards: *five, start: 0, barred: [1, 2, 3, 4]}
  steps: ["0: look 4", "1: look 4", "2: look 4", "3: look 4", "4: look 0", "0: declare", "0: name 3", "1: abstain", "2: name 0", "2: name 3", "3: abstain",
    {expect: {scores: [0, 0, 0, 0, 0], mistakes: [0, 0, 0, 0, 0]}, not_told: {4: In secret}, told: {2: "In secret, you name player 0 as wolf"}},
    "4: abstain", told: {4: "Player 0 named player 3 as sheep. Wrong"}]

# ---- the end of the game

- name: fewest mistakes breaks a tie
  game: wolf
  options: {num_players: 4, max_laps: 2}
  position: {start: 0, round: 3, scores: [3, 3, 2, 3], mistakes: [1, 0, 0, 1]}
  steps: ["0: look 4", "1: look 4", "2: look 4", "3: look 4", "0: look 4", "1: look 4", "2: look 4", "3: look 4",
    "0: abstain", "1: abstain", "2: abstain", "3: abstain", {next: null, returns: [-0.25, 0.75, -0.25, -0.25]}]

- name: a table that abstains gains nothing
  game: wolf
  options: {num_players: 4, max_laps: 2, rounds: 1}
  position: {start: 0}
  steps: ["0: look 4", "1: look 4", "2: look 4", "3: look 4", "0: look 4", "1: look 4", "2: look 4", "3: look 4",
    "0: abstain", "1: abstain", "2: abstain", "3: abstain", {returns: [0, 0, 0, 0], expect: {winners: [0, 1, 2, 3]}}]

- name: a player with two mistakes can win, and the last round stays on the table
  <<: *basic
  position: {cards: *five, start: 0, round: 2, scores: [1, 0, 0, 0, 0], mistakes: [1, 0, 0, 0, 0], barred: [1, 2, 3, 4]}
  steps: ["0: look 4", "1: look 4", "2: look 4", "3: look 4", "4: look 0", "0: declare", "0: name nobody",
    "1: abstain", "2: abstain", "3: abstain", "4: abstain",
    {next: null, expect: {winners: [0], mistakes: [2, 0, 0, 0, 0], round: 2, declared: [0], barred: [1, 2, 3, 4], clues: {0: [0, 4, sheep]}}}]

- name: the points reward pays each round's points as they are scored
  game: wolf
  options: {num_players: 5, reward: points}
  position: {cards: *five, start: 0, scores: [0, 5, 0, 0, 0], barred: [1, 2, 3, 4]}
  steps: ["0: look 4", "1: look 4", "2: look 4", "3: look 4", "4: look 0", "0: declare", "0: name 4",
    "1: abstain", "2: name 0", "2: name 3", "3: abstain", "4: abstain", {next: 1, returns: [2, 0, 1, 0, 0]}]

- name: the points reward pays nothing more for the win
  game: wolf
  options: {num_players: 5, reward: points, rounds: 1}
  position: {cards: *five, start: 0, barred: [1, 2, 3, 4]}
  steps: ["0: look 4", "1: look 4", "2: look 4", "3: look 4", "4: look 0", "0: declare", "0: name 4",
    "1: abstain", "2: abstain", "3: abstain", "4: abstain", {next: null, returns: [2, 0, 0, 0, 0], expect: {winners: [0]}}]

# ---- positions

- name: read-only keys are ignored, and names may be in any case
  <<: *basic
  position: {Start: 1, questions: [[HAS_DOG], [], [], [], []], clues: [[0, 1, wolf]], answers: 7, declared: [0], winners: [2]}
  steps: [{next: 1, expect: {clues: [], answers: [], declared: [], winners: [], questions: {0: [has_dog]}}}]

- {name: not a mapping, <<: *basic, position: [1], refused: must be a mapping}
- {name: an unknown key, <<: *basic, position: {card: []}, refused: "did you mean 'cards'"}
- {name: no cards for the dummy, game: wolf, options: {num_players: 4}, position: {cards: [[], [], [], []]}, refused: must have 5 entries}
- {name: a hand of one card, <<: *basic, position: {cards: [[wolf], [], [], [], []]}, refused: must have 2 entries}
- {name: the wrong mix, <<: *basic, position: {cards: [&s [sheep, sheep], *s, *s, *s, *s]}, refused: the game's mix}
- {name: a basic card in the advanced game, game: wolf, options: {advanced: true}, position: {cards: *five}, refused: shepherd_masked' is unknown}
- {name: three questions, <<: *basic, position: {questions: [[has_dog, has_dog, has_dog], [], [], [], []]}, refused: at most two}
- {name: too many of a question, <<: *basic, position: {questions: [[has_sheep, has_sheep], [has_sheep], [], [], []]}, refused: 3 copies of has_sheep}
- {name: the dummy starts, game: wolf, options: {num_players: 4}, position: {start: 4}, refused: start must be from 0 to 3}
- {name: the dummy is barred, game: wolf, options: {num_players: 4}, position: {barred: [4]}, refused: barred must be from 0 to 3}
- {name: round 0, <<: *basic, position: {round: 0}, refused: round must be from 1 to 3}
- {name: a round past the last, game: wolf, options: {rounds: 2}, position: {round: 3}, refused: round must be from 1 to 2}
- {name: two mistakes, <<: *basic, position: {mistakes: [0, 2, 0, 0, 0]}, refused: seat 1 already has two}
- {name: a negative score, <<: *basic, position: {scores: [0, -1, 0, 0, 0]}, refused: scores.1. must be from 0}
