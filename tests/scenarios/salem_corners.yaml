# Salem: the corners of the rules, Martha with every character, effects inside effects, what each
# seat is told, and the positions that are refused. Martha copies the seat below hers.
# In *table seat 4 is the witch. In *lone a Conspiracy is sure to pass the Witch card to seat 3.

# ---- dawn and the witches' choice

- name: Without characters the game opens at dawn, with three cards each and no turn
  <<: &korean {game: salem, options: {num_players: 5, talk: false, characters: false}}
  steps: [{expect: {turn: ~, characters: [~, ~, ~, ~, ~]}, sees: {0: {hand_size: [3, 3, 3, 3, 3], face_down: [5, 5, 5, 5, 5], conspiracy_at: [21, 21], night_at: [43, 43]}}}]

- name: Eight players have no draft, and four Tryal cards each
  game: salem
  options: {num_players: 8, extra_witch: true}
  steps: [{legal: [point 0], expect: {deck: {16: conspiracy}}, sees: {0: {face_down: {7: 4}, witch_cards: 3}}}]

- name: In the second edition Conspiracy can be anywhere above Night
  <<: &second {game: salem, options: {num_players: 5, rules: second_edition, talk: false, characters: false}}
  steps: [sees: {0: {conspiracy_at: [1, 42], night_at: [43, 43]}}]

- name: Witches point in order from the turn, and a tie goes to the latest
  <<: *korean
  position: {tryals: &table [&three [&n not_a_witch, *n, *n], *three, *three, *three, &witch [*n, *n, witch]], witches: [1], deck: [&a accusation], turn: 2}
  steps: ["2: draw", "4: point 0", {told: {1: player 4 points at player 0}, not_told: {0: point}}, "1: point 3",
    "2: pass", "3: pass", "4: pass", "0: pass", "1: pass", expect: {alive: [0, 1, 2, 4]}]

- name: The most pointed at beats the latest
  <<: *korean
  position: {tryals: *table, witches: [1, 2], deck: [*a]}
  steps: ["0: draw", "1: point 3", "2: point 3", "4: point 0", "0: pass", "1: pass", "2: pass", "3: pass", "4: pass", expect: {alive: [0, 1, 2, 4]}]

- name: A dead witch is not woken, and sees nothing of the night
  <<: *korean
  position: {tryals: [*three, [], *three, *three, *witch], witches: [1], deck: [*a]}
  steps: ["0: draw", only: [point 0, point 2, point 3, point 4], "4: point 2", {next: 0, not_told: {1: point}, told: {4: "The witches present: you."}}]

# ---- turns

- name: A statement does not stop a draw, and each turn has its own
  <<: &talking {game: salem, options: {num_players: 5, characters: false}}
  position: {tryals: [*three, *three, [], *three, *witch], deck: [*a, *a, *a]}
  steps: [illegal: [say suspect 2, say constable 2], "0: say trust 3", only: [draw], "0: draw", {legal: [say trust 0], told: {4: I trust player 3}}]

- name: No statement follows a play
  <<: *talking
  position: {tryals: *table, hands: [[*a], [], [], [], []]}
  steps: ["0: play accusation 1", only: [end]]

- name: Nothing is played on the dead
  <<: *korean
  position: {tryals: [*three, [], *three, *three, *witch], hands: [[*a, scapegoat], [], [], [], []]}
  steps: [illegal: [play accusation 1, play scapegoat 1], "0: play scapegoat 2", only: [to 3, to 4]]

- name: A missed turn does not count toward max_turns
  game: salem
  options: {num_players: 5, characters: false, max_turns: 2}
  position: {tryals: *table, fronts: [[stocks], [stocks], [], [stocks], []], deck: [*a, *a, *a, *a]}
  steps: [{next: 2, expect: {turn: 2}}, "2: draw", "4: draw", next: null]

- name: A player who dies in their own draw takes no second card, and the turn passes
  <<: *korean
  position: {tryals: *table, deck: [night, curse]}
  steps: ["0: draw", "4: point 0", "0: pass", "1: pass", "2: pass", "3: pass", "4: pass", {next: 1, expect: {deck: [curse], hands: {0: []}}}]

- name: A player who dies by Matchmaker in their own play has no more turn
  <<: *korean
  position: {tryals: &frail [*three, [*n], *three, *three, *witch], hands: [[*a, witness], [], [], [], []], fronts: [[matchmaker], [matchmaker], [], [], []]}
  steps: ["0: play witness 1", {next: 2, legal: [draw], expect: {alive: [2, 3, 4], discard: [*a, matchmaker, matchmaker, witness]}}]

# ---- red, green and blue cards

- name: The seventh point tries, and the sixth does not
  <<: *korean
  position: {tryals: *table, hands: [[*a, *a], [], [], [], []], fronts: [[], [*a, *a, evidence], [], [], []]}
  steps: ["0: play accusation 1", expect: {points: {1: 6}}, "0: play accusation 1", expect: {points: {1: 0}, tryals: {1: &two [*n, *n]}}]

- name: Alibi takes one of two Evidence, and may be played on nothing
  <<: *korean
  position: {tryals: *table, hands: [[alibi, alibi], [], [], [], []], fronts: [[], [evidence, evidence], [], [], []]}
  steps: [illegal: [play alibi_as_witness 1], "0: play alibi 1", "0: play alibi 2", expect: {fronts: {1: [evidence]}, discard: [alibi, alibi, evidence]}]

- name: Alibi cannot lift a Witness, but lifts three of Cotton's cards
  <<: *korean
  position: {tryals: *table, characters: [~, george_burroughs, cotton_mather, ~, ~], hands: [[alibi, alibi], [], [], [], []], fronts: [[], [witness], [*a, *a, evidence, evidence], [], []]}
  steps: ["0: play alibi 1", "0: play alibi 2", expect: {fronts: {1: [witness], 2: [*a]}}]

- name: Alibi removes true Evidence before Will's, which is discarded as an Alibi
  <<: *korean
  position: {tryals: *table, hands: [[alibi, alibi], [], [], [], []], fronts: [[], [alibi_as_evidence, evidence], [], [], []]}
  steps: ["0: play alibi 1", expect: {fronts: {1: [alibi_as_evidence]}}, "0: play alibi 1", expect: {discard: [alibi, alibi, alibi, evidence]}]

- name: Scapegoat's trial has no accuser, even on Piety
  <<: *korean
  position: {tryals: *table, characters: [abigail_williams, ~, ~, ~, ~], hands: [[scapegoat], [], [], [], []], fronts: [[*a], [*a, alibi_as_evidence], [evidence, piety], [], []]}
  steps: ["0: play scapegoat 1", "0: to 2", expect: {tryals: {2: *two}, points: [1, 0, 0, 0, 0], discard: [*a, alibi, evidence, scapegoat]}]

- name: Danforth's Scapegoat does not try at six
  <<: *korean
  position: {tryals: *table, characters: [thomas_danforth, ~, ~, ~, ~], hands: [[scapegoat], [], [], [], []], fronts: [[], [evidence], [evidence], [], []]}
  steps: ["0: play scapegoat 1", "0: to 2", expect: {points: {2: 6}, tryals: {2: *three}}]

- name: Cotton's Evidence is worth three again where Scapegoat takes it
  <<: *korean
  position: {tryals: *table, characters: [~, cotton_mather, ~, ~, ~], hands: [[scapegoat], [], [], [], []], fronts: [[], [evidence, evidence, evidence], [], [], []]}
  steps: ["0: play scapegoat 1", "0: to 2", expect: {tryals: {2: *two}}]

- name: Scapegoat joins the Matchmakers, and both are discarded
  <<: *korean
  position: {tryals: *table, hands: [[scapegoat], [], [], [], []], fronts: [[], [asylum, matchmaker], [matchmaker], [], []]}
  steps: ["0: play scapegoat 1", "0: to 2", expect: {fronts: {1: [], 2: [asylum]}, discard: [matchmaker, matchmaker, scapegoat]}]

- name: A green card is discarded before its effect, and Curse takes one blue card of several
  <<: *korean
  position: {tryals: *table, hands: [[curse], [], [], [], []], fronts: [[piety], [*a, asylum, matchmaker, stocks], [stocks], [], []]}
  steps: [only: [draw, play curse 1], "0: play curse 1", {only: [remove asylum, remove matchmaker], expect: {discard: [curse]}},
    "0: remove asylum", expect: {fronts: {1: [*a, matchmaker, stocks]}}]

- name: Only the two players concerned know a robbed hand
  <<: *korean
  position: {tryals: *table, hands: [[robbery], [piety], [], [], []]}
  steps: ["0: play robbery 1", "0: to 2", {told: {2: You get Piety}, not_told: {0: Piety, 3: Piety}, sees: {1: {hand: {1: {5: 1}}}, 0: {hand: {2: {5: 0}}}}}]

- name: Asylum does not save from a trial or from Matchmaker
  <<: *korean
  position: {tryals: *frail, hands: &witness [[witness], [], [], [], []], fronts: [[], [asylum, matchmaker], [matchmaker], [], []]}
  steps: ["0: play witness 1", expect: {alive: [0, 3, 4]}]

- name: One Matchmaker binds nobody
  <<: *korean
  position: {tryals: *frail, hands: [[witness], [matchmaker], [], [], []], fronts: [[], [], [matchmaker], [], []]}
  steps: ["0: play witness 1", expect: {alive: [0, 2, 3, 4], fronts: {2: [matchmaker]}}]

# ---- Conspiracy

- name: Cards pass over the dead, and each sees only their own
  <<: *korean
  position: {tryals: [[constable], *three, *three, [], [witch]], deck: &conspiracy [conspiracy, *a, *a, *a]}
  steps: ["0: draw", {expect: {tryals: [[*n], *three, *witch, [], [constable]], witches: [2, 4]},
    told: {2: You lose Not a Witch and you get Witch}, not_told: {1: get Witch, 3: You lose, 2: witches present}}]

- name: A new witch joins the others at the next night
  <<: *korean
  position: {tryals: &lone [*three, *three, *three, *three, [witch]], deck: [conspiracy, night, *a]}
  steps: ["0: draw", {next: 3, told: {3: "The witches present: you and player 4"}}, "3: point 0", "4: point 1", next: 0]

- name: The Black Cat kills before the cards pass, and last words come first
  <<: *talking
  position: {tryals: [*three, *three, *three, [*n], [witch]], fronts: [[], [], [], [black_cat], []], deck: *conspiracy}
  steps: ["0: draw", expect: {alive: [0, 1, 2, 4], witches: [4]}, "3: pass", {next: 1, expect: {witches: [2, 4], hands: {0: [*a]}}}]

- name: The Black Cat reveals the last Witch card, and nothing passes
  <<: *korean
  position: {tryals: [[constable], *three, *three, *three, [witch]], fronts: [[], [], [], [], [black_cat]], deck: *conspiracy}
  steps: ["0: draw", {next: null, returns: [1, 1, 1, 1, -1], expect: {tryals: {0: [constable]}, fronts: {4: [black_cat]}, hands: {0: []}}}]

- name: The Black Cat's holder must reveal even her last card
  <<: *korean
  position: {tryals: [[*n], *three, *three, *three, [witch]], fronts: [[black_cat], [], [], [], []], deck: *conspiracy}
  steps: ["0: draw", only: [reveal not_a_witch], "0: reveal not_a_witch", {next: 1, expect: {alive: [1, 2, 3, 4], witches: [3, 4], deck: [*a, *a, *a, night]}}]

- name: The Black Cat's holder chooses only if she drew the Conspiracy, whoever has the turn
  <<: *korean
  position: {tryals: *lone, characters: [~, ~, rebecca_nurse, ~, ~], hands: *witness, fronts: [[black_cat], [], [], [], []], deck: *conspiracy}
  steps: ["0: play witness 1", {only: [end], expect: {tryals: {0: *two}}}]

- name: The Black Cat's holder chooses out of turn too
  <<: *korean
  position: {tryals: *lone, characters: [~, ~, rebecca_nurse, ~, ~], hands: *witness, fronts: [[], [], [black_cat], [], []], deck: *conspiracy}
  steps: ["0: play witness 1", "2: reveal not_a_witch", {next: 0, only: [end]}]

- name: Converting the last of the town wins at once, for the convert too
  <<: *korean
  position: {tryals: [*three, [], [], [], [witch]], deck: *conspiracy}
  steps: ["0: draw", {next: null, returns: [1, -1, -1, -1, 1], expect: {hands: {0: []}}}]

- name: The Constable's office moves with the card
  <<: *korean
  position: {tryals: [*three, *three, [constable], *three, [witch]], deck: [conspiracy, night, *a]}
  steps: ["0: draw", "3: point 0", "4: point 0", only: [protect 0, protect 2, protect 3, protect 4], "1: protect 0",
    {told: {2: Player 0 has the gavel}, not_told: {2: In secret, 4: In secret}}]

# ---- Night

- name: The gavel and a confession last one night
  <<: *korean
  position: {tryals: &guarded [*three, *three, *three, [constable, *n], *witch], characters: [~, tituba, ~, ~, ~], deck: [*a]}
  steps: ["0: draw", "4: point 2", "3: protect 2", "0: pass", "1: pass", "2: confess not_a_witch", "3: pass", "4: pass",
    "1: reorder", "1: place night", "1: place accusation", "1: end", "1: draw", "4: point 2", "3: protect 0",
    "1: pass", "2: pass", "3: pass", "4: pass", "0: pass", expect: {alive: [0, 1, 3, 4]}]

- name: The gavel holds though its giver confesses the Constable card
  <<: *korean
  position: {tryals: *guarded, deck: [*a]}
  steps: ["0: draw", "4: point 1", "3: protect 1", "0: pass", "1: pass", "2: pass", only: [pass, confess constable, confess not_a_witch],
    "3: confess constable", not_told: {0: witches chose}, "4: pass", {expect: {alive: &all [0, 1, 2, 3, 4]}, told: {0: "chose player 1, saved by the gavel"}}]

- name: A last card confessed kills at once, and a dead partner is not asked
  <<: *korean
  position: {tryals: *frail, fronts: &couple [[], [matchmaker], [matchmaker], [], []], deck: [*a]}
  steps: ["0: draw", "4: point 2", "0: pass", "1: confess not_a_witch", expect: {alive: [0, 3, 4]}, "3: pass", "4: pass", {next: 3, told: {0: already dead}}]

- name: A confessed Witch card ends the game before the victim dies
  <<: *korean
  position: {tryals: *table, deck: [*a]}
  steps: ["0: draw", "4: point 1", "0: pass", "1: pass", "2: pass", "3: pass", "4: confess witch", {next: null, expect: {alive: [0, 1, 2, 3], deck: []}}]

- name: Asylum leaves the game in the night, when a confession leaves two
  <<: *korean
  position: {tryals: [*three, [*n], [], [], *witch], fronts: [[asylum], [], [], [], []], deck: [*a]}
  steps: ["0: draw", "4: point 0", "0: pass", "1: confess not_a_witch", "4: pass", returns: [-1, -1, -1, -1, 1]]

- name: Asylum that John inherits in the night saves him
  <<: *korean
  position: {tryals: *frail, characters: [john_proctor, ~, ~, ~, ~], fronts: [[], [asylum], [], [], []], deck: [*a]}
  steps: ["0: draw", "4: point 0", "0: pass", "1: confess not_a_witch", "2: pass", "3: pass", "4: pass", expect: {alive: [0, 2, 3, 4]}]

- name: After an early Night the deck is rebuilt only when a card must be drawn
  <<: *korean
  position: {tryals: *table, fronts: &asylum [[], [], [asylum], [], []], characters: [~, tituba, ~, ~, ~], deck: [night, curse]}
  steps: ["0: draw", "4: point 2", "0: pass", "1: pass", "2: pass", "3: pass", "4: pass", expect: {deck: []},
    "1: reorder", only: [end], "1: end", expect: {deck: []}, "1: draw", {expect: {deck: {-1: night}}, told: {0: shuffled into a deck of 57}}]

# ---- death and victory

- name: The dead speak in the order in which they died, after their cards are gone
  <<: *talking
  position: {tryals: [*three, *three, [*n], *three, *witch], hands: [[witness], [curse], [], [], []], fronts: *couple}
  steps: ["0: play witness 2", {expect: {hands: {1: []}}, illegal: [say suspect 1, say constable 2]}, "2: say trust 0", "2: pass", "1: pass", only: [end]]

- name: The town wins when the Witch card falls, though a witch lives, and every card stays put
  <<: *talking
  position: {tryals: [*three, *three, *three, *three, [witch]], witches: [1], hands: [[witness], [], [], [], [curse]], fronts: [[], [], [matchmaker], [], [matchmaker]]}
  steps: ["0: play witness 4", {next: null, returns: [1, -1, 1, 1, -1], expect: {alive: [0, 1, 2, 3], hands: {4: [curse]}}, told: {0: "The witches were: player 1 and player 4"}}]

- name: The second Matchmaker death can end the game
  <<: *talking
  position: {tryals: *frail, hands: *witness, fronts: [[], [matchmaker], [], [], [matchmaker]]}
  steps: ["0: play witness 1", {next: null, expect: {winners: [0, 1, 2, 3]}}]

- name: The game goes on while one Witch card is face down, and zero_sum takes away the mean
  game: salem
  options: {num_players: 6, talk: false, characters: false, reward: zero_sum}
  position: {tryals: [*three, *three, *three, *three, [witch], [witch]], hands: [[*a, witness], [], [], [], [], []], fronts: [[], [], [], [], [], [evidence, evidence]]}
  steps: ["0: play witness 4", next: 0, "0: play accusation 5", returns: [0.667, 0.667, 0.667, 0.667, -1.333, -1.333]]

- name: A Korean death does not show a witch who holds no Witch card
  <<: *korean
  position: &convert {tryals: *frail, witches: [1], hands: *witness}
  steps: ["0: play witness 1", {not_told: {0: as a witch}, sees: {0: {shown_witch: {1: 0}, shown_town: {1: 0}}}}]

- name: A second edition death does
  <<: *second
  position: *convert
  steps: ["0: play witness 1", {told: {0: "Player 1 dies, as a witch"}, sees: {0: {shown_witch: {1: 1}}}}]

- name: A second edition death shows the town too
  <<: *second
  position: {tryals: *frail, hands: *witness}
  steps: ["0: play witness 1", {told: {0: as one of the town}, sees: {0: {shown_town: {1: 1}}}}]

- name: With three players left the blue cards stay
  <<: *korean
  position: {tryals: [*three, [*n], [], *three, *witch], hands: *witness, fronts: [[asylum], [], [], [], []]}
  steps: ["0: play witness 1", expect: {removed: [], fronts: {0: [asylum]}}]

- name: With two left, the discard pile and what Tituba placed are thinned too
  <<: *korean
  position: {tryals: [*three, [*n], [], [], *witch], characters: [tituba, ~, ~, ~, samuel_parris], hands: *witness, deck: [curse, piety, stocks]}
  steps: ["0: reorder", "0: place piety", "0: place stocks", "0: end", "0: play witness 1",
    {expect: {deck: [stocks, curse, night]}, sees: {0: {placed_count: 1, placed: {0: 4}}}},
    "0: end", "4: salvage", {legal: [take witness], illegal: [take asylum, take robbery, take scapegoat, take matchmaker]}]

# ---- characters

- name: Abigail keeps her red cards when another accuses
  <<: *korean
  position: {tryals: *table, characters: [~, ~, abigail_williams, ~, ~], hands: *witness, fronts: [[*a], [], [*a], [], []]}
  steps: ["0: play witness 1", expect: {points: [1, 0, 1, 0, 0]}]

- name: Ann draws Night and dies in it, so nothing is revealed and Rebecca draws nothing
  <<: *korean
  position: {tryals: *table, characters: [~, ann_putnam, rebecca_nurse, ~, ~], hands: *witness, deck: [night, curse, arson]}
  steps: ["0: play witness 1", "4: point 1", "0: pass", "1: pass", "2: pass", "3: pass", "4: pass", {only: [end], expect: {deck: [curse, arson], alive: [0, 2, 3, 4]}}]

- name: Ann draws Conspiracy, and the trial reveals the card that it brought her
  <<: *korean
  position: {tryals: [*three, *three, *three, [*n], [witch]], characters: [~, ~, ~, ann_putnam, ~], hands: *witness, deck: *conspiracy}
  steps: ["0: play witness 3", {next: null, returns: [1, 1, 1, -1, -1], expect: {hands: {3: [*a]}}}]

- name: The accuser dies in Ann's Night, and the trial still ends before the turn passes
  <<: *talking
  position: {tryals: *table, characters: [~, ann_putnam, rebecca_nurse, ~, ~], hands: *witness, deck: [night, curse, arson, stocks]}
  steps: ["0: play witness 1", "4: point 0", "0: pass", "1: pass", "2: pass", "3: pass", "4: pass", expect: {tryals: {1: *three}}, "0: pass",
    {next: 1, legal: [draw], expect: {tryals: {1: *two}, hands: {1: [curse], 2: [arson]}}}]

- name: Giles needs both cards to be Accusations
  <<: *korean
  position: {tryals: [*three, [], [], [], *witch], characters: [giles_corey, ~, ~, ~, ~], deck: [*a, curse, *a, *a, arson, *a, stocks]}
  steps: ["0: draw", "4: draw", expect: {hands: {4: [*a, *a]}}, "0: draw", expect: {deck: [stocks, night]}]

- name: Giles shows his Accusations, and his third card may be black
  <<: *korean
  position: {tryals: *lone, characters: [giles_corey, ~, ~, ~, ~], deck: [*a, *a, conspiracy, curse]}
  steps: ["0: draw", {next: 1, expect: {witches: [3, 4], deck: [curse, night]}, told: {2: shows two Accusations}, sees: {1: {hand: {4: {0: 2}}}}}]

- name: Tituba does not count twice the Accusations that she placed for Giles
  <<: *korean
  position: {tryals: *table, characters: [tituba, giles_corey, ~, ~, ~], hands: [[*a], [], [], [], []], deck: [*a, *a, *a, curse]}
  steps: ["0: reorder", "0: place accusation", "0: place accusation", "0: place curse", "0: end", "0: play accusation 2", "0: end", "1: draw",
    sees: {0: {hand: {1: {0: 2, 12: 1}}}, 2: {hand: {4: {0: 2, 12: 0}}}}]

- name: John gathers both Matchmakers, which are discarded
  <<: *korean
  position: {tryals: *frail, characters: [~, ~, ~, john_proctor, ~], hands: [[witness], [alibi], [curse], [], []], fronts: *couple}
  steps: ["0: play witness 1", expect: {hands: {3: [alibi, curse]}, fronts: {3: []}, discard: [matchmaker, matchmaker, witness]}]

- name: John takes nothing when he dies with his partner
  <<: *korean
  position: {tryals: *frail, characters: [~, ~, john_proctor, ~, ~], hands: [[witness], [alibi], [], [], []], fronts: *couple}
  steps: ["0: play witness 1", expect: {discard: [alibi, matchmaker, matchmaker, witness]}]

- name: Mary draws Conspiracy under the Black Cat, and is not asked to reveal
  <<: *korean
  position: {tryals: *lone, characters: [mary_warren, ~, ~, ~, ~], fronts: [[black_cat], [], [], [], []], deck: *conspiracy}
  steps: ["0: draw", {next: 1, expect: {tryals: {0: *three}}}]

- name: Korean Rebecca draws neither for the Black Cat nor for a confession
  <<: *korean
  position: {tryals: *lone, characters: [~, ~, rebecca_nurse, ~, ~], fronts: [[], [black_cat], [asylum], [], []], deck: [conspiracy, night, *a]}
  steps: ["0: draw", "3: point 2", "4: point 2", "0: confess not_a_witch", "1: pass", "2: pass", "3: pass", "4: pass", expect: {hands: {2: []}}]

- name: Rebecca draws nothing for the trial that kills her
  <<: *korean
  position: {tryals: *frail, characters: [~, rebecca_nurse, martha_corey, ~, ~], hands: *witness, deck: [curse]}
  steps: ["0: play witness 1", expect: {deck: [curse, night]}]

- name: Parris needs a card that can be taken, and cannot salvage after a play
  <<: *korean
  position: {tryals: *table, characters: [samuel_parris, ~, ~, ~, ~], hands: [[alibi], [], [], [], []]}
  steps: [illegal: [salvage], "0: play alibi 1", only: [end]]

- name: Parris takes the only card, may only end, and everyone sees it
  <<: *korean
  position: {tryals: *table, characters: [~, samuel_parris, ~, ~, ~], hands: [[alibi], [], [], [], []]}
  steps: ["0: play alibi 2", "0: end", "1: salvage", "1: take alibi", only: [end], "1: end",
    {next: 2, told: {3: takes Alibi from the discard pile}, sees: {0: {hand: {1: {8: 1}}}}}]

- name: A card known to be in a hand is forgotten when one like it is played
  <<: *korean
  position: {tryals: [*three, *three, [], [], *witch], characters: [tituba, ~, ~, ~, ~], hands: [[], [], [], [], [*a]], deck: [*a, curse, *a, *a, *a, *a]}
  steps: ["0: reorder", "0: place curse", "0: place accusation", "0: place accusation", "0: end", "0: draw", "1: draw",
    sees: {0: {hand: {1: {0: 1}}, hand_size: {1: 2}}}, "4: play accusation 1", "4: end", "0: play accusation 4", "0: end", "1: play accusation 4",
    sees: {0: {hand: {1: {0: 0}}}}, "1: play accusation 4"]

- name: Sarah can receive a hand
  <<: *korean
  position: {tryals: *table, characters: [~, ~, sarah_good, ~, ~], hands: [[robbery], [alibi], [], [], []]}
  steps: ["0: play robbery 1", "0: to 2", expect: {hands: {2: [alibi]}}]

- name: Danforth is tried at seven like anyone
  <<: *korean
  position: {tryals: *table, characters: [~, thomas_danforth, ~, ~, ~], hands: [[evidence], [], [], [], []], fronts: [[], [evidence], [], [], []]}
  steps: ["0: play evidence 1", expect: {points: {1: 6}}]

- name: Tituba speaks after reordering; the deck changes only at the end, with Night last
  <<: *talking
  position: {tryals: *table, characters: [tituba, ~, ~, ~, ~], deck: [night, curse, stocks]}
  steps: ["0: reorder", only: [end, place night, place curse, place stocks], "0: place stocks",
    {only: [end, place night, place curse], expect: {deck: [night, curse, stocks]}}, "0: end",
    {expect: {deck: [stocks, curse, night]}, told: {0: You see in the deck}, not_told: {1: see in the deck, 2: In secret}},
    sees: {0: {night_at: [3, 3]}, 1: {night_at: [1, 3]}}, "0: say trust 1", only: [draw]]

- name: Tituba cannot reorder after a play
  <<: *korean
  position: {tryals: *table, characters: [tituba, ~, ~, ~, ~], hands: [[*a], [], [], [], []]}
  steps: ["0: play accusation 1", only: [end]]

- name: Tituba's uses stay in bounds when she dies
  <<: *korean
  position: {tryals: [[*n], *three, *three, *three, *witch], characters: [tituba, ~, ~, ~, ~], hands: [[*a], [witness], [], [], []]}
  steps: ["0: reorder", "0: end", "0: play accusation 1", "0: end", "1: play witness 0", sees: {0: {uses_left: {0: 0}}}]

- name: Will has seven uses in the Korean rules
  <<: *korean
  position: &will {tryals: *table, characters: [will_griggs, george_burroughs, ~, ~, ~], hands: [[alibi], [], [], [], []]}
  steps: [sees: {0: {uses_left: {0: 7}}}, "0: play alibi_as_witness 1", {expect: {fronts: {1: [alibi_as_witness]}}, sees: {0: {uses_left: {0: 6}}}}]

- name: Will has no limit in the second edition
  <<: *second
  position: *will
  steps: ["0: play alibi_as_witness 1", sees: {0: {uses_left: {0: 7}}}]

- name: Will's Alibi on Cotton's Piety is worth one
  <<: *korean
  position: {tryals: *table, characters: [will_griggs, cotton_mather, ~, ~, ~], hands: [[alibi], [], [], [], []], fronts: [[], [piety], [], [], []]}
  steps: ["0: play alibi_as_witness 1", expect: {points: {1: 1}}]

- name: Phips and Martha each confess free once
  <<: *korean
  position: {tryals: *table, characters: [~, tituba, william_phips, martha_corey, ~], deck: [*a]}
  steps: ["0: draw", "4: point 3", "0: pass", "1: pass", "2: confess free", "3: confess free", "4: pass", expect: {tryals: *table},
    "1: reorder", "1: place night", "1: end", "1: draw", "4: point 0", "1: pass", illegal: [confess free], "2: pass", illegal: [confess free]]

# ---- Martha Corey

- name: Martha as Abigail, across the wrap of the table
  <<: *korean
  position: {tryals: *table, characters: [martha_corey, ~, ~, ~, abigail_williams], hands: *witness, fronts: [[evidence], [], [], [], [*a]]}
  steps: ["0: play witness 1", expect: {points: [0, 0, 0, 0, 1]}]

- name: Martha does not copy her left neighbour
  <<: *korean
  position: {tryals: *table, characters: [~, martha_corey, george_burroughs, ~, ~], hands: *witness}
  steps: ["0: play witness 1", expect: {tryals: {1: *two}}]

- name: Martha as Ann
  <<: *korean
  position: {tryals: *table, characters: [ann_putnam, martha_corey, ~, ~, ~], hands: *witness, deck: [arson, curse]}
  steps: ["0: play witness 1", expect: {hands: {0: [], 1: [arson, curse]}}]

- name: Martha as Giles
  <<: *korean
  position: {tryals: *table, characters: [martha_corey, ~, ~, ~, giles_corey], deck: [*a, *a, curse]}
  steps: ["0: draw", expect: {hands: {0: [*a, *a, curse]}}]

- name: Martha as Sarah
  <<: *korean
  position: {tryals: *table, characters: [sarah_good, martha_corey, ~, ~, ~], hands: [[arson], [curse], [], [], []]}
  steps: ["0: play arson 1", expect: {hands: {1: [curse]}}]

- name: Martha as Danforth
  <<: *korean
  position: {tryals: *table, characters: [martha_corey, ~, ~, ~, thomas_danforth], hands: [[evidence], [], [], [], []], fronts: [[], [evidence], [], [], []]}
  steps: ["0: play evidence 1", expect: {tryals: {1: *two}}]

- name: Martha as Will, with her own count
  <<: *korean
  position: {tryals: *table, characters: [martha_corey, ~, ~, ~, will_griggs], hands: [[alibi], [], [], [], []]}
  steps: ["0: play alibi_as_witness 1", {expect: {tryals: {1: *two}}, sees: {0: {uses_left: [6, 0, 0, 0, 7]}}}]

- name: Martha as Tituba, after Tituba
  <<: *korean
  position: {tryals: *table, characters: [tituba, martha_corey, ~, ~, ~], hands: [[*a], [], [], [], []], deck: [arson, curse]}
  steps: ["0: reorder", "0: place curse", "0: end", "0: play accusation 2", "0: end", "1: reorder", "1: place arson", "1: end",
    {only: [draw], expect: {deck: [arson, curse, night]}, sees: {0: {placed_count: 0}, 1: {placed_count: 1}}}]

- name: Martha's uses are counted for each ability
  <<: *korean
  position: {tryals: *frail, characters: [samuel_parris, tituba, martha_corey, ~, ~], hands: [[], [], [witness], [], []], turn: 2}
  steps: ["2: reorder", "2: end", "2: play witness 1", sees: {2: {uses_left: {0: 2}}}]

- name: Martha as Parris
  <<: *korean
  position: {tryals: *table, characters: [martha_corey, ~, ~, ~, samuel_parris], deck: [*a]}
  steps: ["0: salvage", "0: take witness", "0: take piety", {next: 1, expect: {hands: {0: [piety, witness]}}}]

- name: Martha as Mary outlives her partner
  <<: *korean
  position: {tryals: *frail, characters: [~, ~, mary_warren, martha_corey, ~], hands: *witness, fronts: [[], [matchmaker], [], [matchmaker], []]}
  steps: ["0: play witness 1", expect: {alive: [0, 2, 3, 4]}]

- name: Martha dies with Mary, whose ability she has just lost
  <<: *korean
  position: {tryals: *frail, characters: [~, mary_warren, martha_corey, ~, ~], hands: *witness, fronts: *couple}
  steps: ["0: play witness 1", expect: {alive: [0, 3, 4]}]

- name: Martha is saved by the ability that her partner's death gives her
  <<: *korean
  position: {tryals: *frail, characters: [mary_warren, ~, martha_corey, ~, ~], hands: *witness, fronts: *couple}
  steps: ["0: play witness 1", expect: {alive: [0, 2, 3, 4]}]

- name: Martha draws after Rebecca, with the ability that the trial's death gave her
  <<: *korean
  position: {tryals: *frail, characters: [rebecca_nurse, ~, martha_corey, ~, ~], hands: *witness, deck: [arson, curse]}
  steps: ["0: play witness 1", expect: {hands: {0: [arson], 2: [curse]}}]

- name: Martha draws nothing if Rebecca dies in the Night that she drew
  <<: *korean
  position: {tryals: *table, characters: [~, ~, rebecca_nurse, martha_corey, ~], hands: *witness, deck: [night, curse]}
  steps: ["0: play witness 1", "4: point 2", "0: pass", "1: pass", "2: pass", "3: pass", "4: pass", expect: {deck: [curse]}]

- name: Martha is tried, with no accuser, after George's last words
  <<: *talking
  position: {tryals: *frail, characters: [abigail_williams, george_burroughs, martha_corey, ~, ~], hands: [[evidence], [], [], [], []], fronts: [[], [evidence, evidence], [witness], [], []]}
  steps: ["0: play evidence 1", expect: {points: {2: 7}, tryals: {2: *three}}, "1: pass", {expect: {points: {2: 0}, tryals: {2: *two}}, told: {0: with no accuser}}]

- name: Martha's trial comes before Rebecca draws for the first
  <<: *korean
  position: {tryals: [*three, [*n], [*n], *three, *witch], characters: [rebecca_nurse, cotton_mather, martha_corey, ~, ~], hands: *witness, fronts: [[], [], [evidence, evidence, evidence], [], []], deck: [night, curse, arson]}
  steps: ["0: play witness 1", {next: 4, expect: {alive: [0, 3, 4]}}, "4: point 3", "0: pass", "3: confess not_a_witch", "4: pass", expect: {hands: {0: [curse]}}]

- name: In a Night, Martha's trial waits for the victim and the new deck
  <<: *korean
  position: {tryals: *frail, characters: [~, george_burroughs, martha_corey, ~, ~], fronts: [[], [], [witness], [asylum], []], deck: [*a]}
  steps: ["0: draw", "4: point 3", "0: pass", "1: confess not_a_witch", "2: pass", "3: pass", expect: {points: {2: 7}}, "4: pass", expect: {tryals: {2: *two}, discard: [witness]}]

- name: In a Conspiracy, Martha's trial waits for the cards to pass
  <<: *korean
  position: {tryals: [*three, *three, [*n], [*n], [witch]], characters: [~, ~, george_burroughs, martha_corey, ~], fronts: [[], [], [black_cat], [witness], []], deck: *conspiracy}
  steps: ["0: draw", {next: null, returns: [1, 1, 1, -1, -1]}]

- name: John and Martha share two estates, John first for each
  <<: *korean
  position: {tryals: [*three, [*n], *three, *three, *witch], characters: [~, ~, john_proctor, martha_corey, ~], hands: [[curse, witness], [alibi], [], [], []], fronts: [[matchmaker], [*a, matchmaker, piety, stocks], [], [], []], turn: 0, deck: [night, *a]}
  steps: ["0: draw", "4: point 1", "0: pass", "1: pass", "2: pass", "3: pass", "4: pass",
    {only: [take alibi, take matchmaker, take piety], expect: {hands: {1: [alibi]}}}, "2: take alibi", "3: take matchmaker", "2: take piety",
    only: [take curse, take matchmaker, take witness], "2: take witness", "3: take matchmaker", "2: take curse",
    {next: 2, expect: {hands: {2: [alibi, curse, witness], 3: []}, fronts: {2: [piety], 3: []}}}]

- name: Of two Matchmakers the one in front is taken first, and others learn only of that one
  <<: *korean
  position: &estate {tryals: *frail, characters: [~, ~, john_proctor, martha_corey, ~], hands: [[witness], [matchmaker, curse], [], [], []], fronts: [[], [matchmaker], [], [], []]}
  steps: ["0: play witness 1", "2: take matchmaker", "3: take curse", "2: take matchmaker",
    {expect: {fronts: {2: [matchmaker]}, hands: {2: [matchmaker], 3: [curse]}}, told: {0: takes Matchmaker from in front, 2: It is Curse}, not_told: {0: Curse, 1: It is Curse}}]

- name: Martha shares an empty estate without a decision
  <<: *korean
  position: {tryals: *frail, characters: [~, ~, john_proctor, martha_corey, ~], hands: *witness}
  steps: ["0: play witness 1", {next: 0, only: [end]}]

- name: Martha takes nothing from John himself
  <<: *korean
  position: {tryals: *frail, characters: [~, john_proctor, martha_corey, ~, ~], hands: [[witness], [curse], [], [], []]}
  steps: ["0: play witness 1", expect: {discard: [curse, witness]}]

- name: Martha does not share with a John who is not her neighbour
  <<: *korean
  position: {tryals: *frail, characters: [john_proctor, ~, ~, martha_corey, ~], hands: [[witness], [curse], [], [], []]}
  steps: ["0: play witness 1", {next: 0, expect: {hands: {0: [curse]}}}]

- name: Martha, the last one living, copies nobody
  <<: *korean
  position: {tryals: [*three, [], [], [], [witch]], characters: [martha_corey, ~, ~, ~, tituba], hands: *witness}
  steps: ["0: play witness 4", {next: null, told: {0: you have no ability now}}]

# ---- the second edition

- name: Second edition shared blue cards go into hands
  <<: *second
  position: *estate
  steps: ["0: play witness 1", "2: take matchmaker", "3: take matchmaker", "2: take curse", expect: {fronts: {2: [], 3: []}, hands: {2: [curse, matchmaker], 3: [matchmaker]}}]

- name: Second edition Ann draws nothing for Scapegoat's trial
  <<: *second
  position: {tryals: *table, characters: [ann_putnam, ~, ~, ~, ~], hands: [[scapegoat], [], [], [], []], fronts: [[], [*a], [evidence, evidence], [], []]}
  steps: ["0: play scapegoat 1", "0: to 2", expect: {tryals: {2: *two}, hands: {0: []}}]

- name: Second edition Ann dies in her own draw, and the defendant still reveals
  <<: *second
  position: {tryals: *table, characters: [ann_putnam, ~, ~, ~, ~], hands: *witness, deck: [night, curse]}
  steps: ["0: play witness 1", "4: point 0", "0: pass", "1: pass", "2: pass", "3: pass", "4: pass", {next: 1, expect: {tryals: {1: *two}, deck: [curse]}}]

- name: Second edition Martha draws for Rebecca's Black Cat, and Rebecca does not
  <<: *second
  position: {tryals: *lone, characters: [~, rebecca_nurse, martha_corey, ~, ~], fronts: [[], [black_cat], [], [], []], deck: [conspiracy, alibi, curse]}
  steps: ["0: draw", expect: {hands: [[curse], [], [alibi], [], []]}]

- name: Second edition Rebecca draws nothing for Mary's Black Cat
  <<: *second
  position: {tryals: *lone, characters: [~, mary_warren, rebecca_nurse, ~, ~], fronts: [[], [black_cat], [], [], []], deck: [conspiracy, alibi, curse]}
  steps: ["0: draw", expect: {hands: {0: [alibi], 2: []}}]

- name: Second edition Rebecca draws for the Black Cat after the cards have passed
  <<: *second
  position: {tryals: *lone, characters: [~, ~, rebecca_nurse, ~, ~], fronts: [[], [black_cat], [], [], []], deck: [conspiracy, night, curse]}
  steps: ["0: draw", {next: 3, legal: [point 0]}]

# ---- positions

- name: A position with two alive loses its blue cards at once, and ignores read-only keys
  <<: *korean
  position: {tryals: [*three, [], [], [], *witch], hands: [[piety, *a], [], [], [], []], fronts: [[], [], [], [], [asylum]], points: [9], alive: [], winners: [0], discard: [night], removed: 3}
  steps: [expect: {hands: {0: [*a]}, fronts: {4: []}, alive: [0, 4], winners: [], removed: {0: asylum}}]

- name: An empty position deals the Tryal cards and characters, and no hands
  <<: *talking
  options: {num_players: 4}
  position: {}
  steps: [{next: 0, legal: [draw], expect: {hands: [[], [], [], []], deck: {58: night}}, sees: {0: {face_down: [5, 5, 5, 5]}}, told: {0: You are player 0}}]

- {name: not a mapping, <<: *korean, position: 3, refused: must be a mapping}
- {name: an unknown key, <<: *korean, position: {hand: []}, refused: "did you mean 'hands'"}
- {name: an unknown card, <<: *korean, position: {deck: [acusation]}, refused: "did you mean 'accusation'"}
- {name: a row too few, <<: *korean, position: {tryals: [*three, *witch]}, refused: must have 5 entries}
- {name: a witch who is no seat, <<: *korean, position: {witches: [5]}, refused: must be from 0 to 4}
- {name: a turn that is no number, <<: *korean, position: {turn: first}, refused: turn must be a whole number}
- {name: too many Witch cards, <<: *korean, position: {tryals: [*three, *three, *three, *witch, *witch]}, refused: 2 copies of witch}
- {name: too many of a card, <<: *korean, position: {hands: *witness, deck: [witness]}, refused: 2 copies of witness}
- {name: too many Alibis in disguise, <<: *korean, position: {deck: [alibi, alibi, alibi], fronts: [[alibi_as_evidence], [], [], [], []]}, refused: 4 copies of alibi}
- {name: two Nights, <<: *korean, position: {deck: [night, night]}, refused: 2 copies of night}
- {name: a character twice, <<: *korean, position: {characters: [tituba, tituba, ~, ~, ~]}, refused: tituba twice}
- {name: too many Tryal cards, <<: *korean, position: {tryals: [[*n, *n, *n, *n, *n, *n], *three, *three, *three, *witch]}, refused: at most 5}
- {name: a black card in a hand, <<: *korean, position: {hands: [[night], [], [], [], []]}, refused: can never lie there}
- {name: a green card in front, <<: *korean, position: {fronts: [[curse], [], [], [], []]}, refused: can never lie there}
- {name: a disguised Alibi in the deck, <<: *korean, position: {deck: [alibi_as_witness]}, refused: can never lie there}
- {name: an Alibi as Evidence in the second edition, <<: *second, position: {fronts: [[alibi_as_evidence], [], [], [], []]}, refused: can never lie there}
- {name: both Matchmakers on one player, <<: *korean, position: {fronts: [[matchmaker, matchmaker], [], [], [], []]}, refused: both Matchmakers}
- {name: a hand with the dead, <<: *korean, position: {tryals: &gap [[], *three, *three, *three, *witch], hands: *witness, turn: 1}, refused: hands.0. has cards}
- {name: a front with the dead, <<: *korean, position: {tryals: *gap, fronts: [[*a], [], [], [], []], turn: 1}, refused: fronts.0. has cards}
- {name: the turn with the dead, <<: *korean, position: {tryals: *gap}, refused: seat 0 is dead}
- {name: the town has won, <<: *korean, position: {tryals: [*three, *three, *three, *three, *three]}, refused: town has already won}
- {name: the witches have won, <<: *korean, position: {tryals: *table, witches: [0, 1, 2, 3]}, refused: witches have already won}
- {name: a player at the threshold, <<: *korean, position: {fronts: *witness}, refused: reaches its threshold}
- {name: Martha at a threshold that is not her neighbour's, <<: *korean, position: {characters: [martha_corey, george_burroughs, ~, ~, ~], fronts: *witness}, refused: reaches its threshold}
