"""What must hold in every game after every step, compiled so that a soak runs near batch speed."""

import numpy as np

from crywolf_core.engine.world import IDLE, NOBODY, among
from crywolf_core.jit.compiler import Code, kernel
from crywolf_core.jit.primitives import reader
from salem_env.cards import Card, Character, Side, Tryal
from salem_env.state import Phase, SalemWorld
from wolf_env.cards import CHARACTER_OF, DECKS
from wolf_env.state import WolfWorld

# From the rules, and not from the engines' own tables.
SALEM_COPIES = np.array([35, 5, 1, 3, 2, 1, 1, 1, 3, 2, 1, 1, 1, 1, 1])
LEAVES_AT_TWO = np.isin(
    [card.label for card in Card],
    ["matchmaker", "piety", "asylum", "black_cat", "scapegoat", "robbery"],
)
QUESTION_COPIES = np.array([4, 4, 3, 3, 2])

salem_at, wolf_at = reader(SalemWorld), reader(WolfWorld)


class Fault(Code):
    NONE = 0
    OBSERVATION_OUT_OF_BOUNDS = 1
    NO_LEGAL_ACTION = 2
    NOT_ONE_SEAT_TO_ACT = 3
    WRONG_RETURNS = 4
    CARDS_NOT_CONSERVED = 5
    WRONG_HAND_SIZE = 6
    TRYALS_NOT_CONSERVED = 7
    WRONG_LIFE_OR_SIDE = 8
    GAME_SHOULD_BE_OVER = 9
    TRIAL_OVERDUE = 10
    KNOWS_A_FALSEHOOD = 11
    COUNTER_OUT_OF_RANGE = 12


def check(batch):
    """Raise AssertionError, naming the fault and the game's seed, if any game has one."""
    game, faults = batch.game, np.zeros(len(batch), np.int64)
    FIND_FAULTS[game.name](batch.store.memory, np.empty(len(Card), np.int64), faults)
    find_faulty_buffers(
        batch.observations, highs(game), batch.action_masks, batch.current_players, faults
    )
    if faults.any():
        row = faults.nonzero()[0][0]
        raise AssertionError(f"{Fault(faults[row]).label}: {game!r}, seed {batch.seeds()[row]}")


_HIGHS = {}


def highs(game):
    if game not in _HIGHS:
        _HIGHS.clear()
        _HIGHS[game] = game.layout.high
    return _HIGHS[game]


@kernel
def find_faulty_buffers(observations, high, masks, players, faults):
    for row in range(len(faults)):
        observation, mask, too_high, legal = observations[row], masks[row], False, False
        for place in range(len(high)):
            too_high |= observation[place] > high[place]
        for action in range(len(mask)):
            legal |= mask[action] != 0
        if too_high:
            faults[row] = Fault.OBSERVATION_OUT_OF_BOUNDS
        elif legal != (players[row] != NOBODY):
            faults[row] = Fault.NO_LEGAL_ACTION


@kernel
def one_seat_acts(world):
    for seat in range(world.board.num_players):
        if (world.minds[seat].decision != IDLE) != (seat == world.current_player):
            return False
    return (world.current_player == NOBODY) == (world.board.is_over == 1)


@kernel
def find_wolf_faults(memory, counts, faults):
    for row in range(len(faults)):
        faults[row] = wolf_fault(wolf_at(memory[row], 0), counts)


@kernel
def wolf_fault(world, counts):
    board, summary = world.board, world.board.summary
    if not one_seat_acts(world):
        return Fault.NOT_ONE_SEAT_TO_ACT
    counts[:] = 0
    for seat in range(board.num_seats):
        first, second = world.minds[seat].cards[0], world.minds[seat].cards[1]
        counts[first] += 1
        counts[second] += 1
        if world.minds[seat].identity != max(CHARACTER_OF[first], CHARACTER_OF[second]):
            return Fault.WRONG_LIFE_OR_SIDE
    for card in range(len(CHARACTER_OF)):
        if counts[card] != DECKS[summary.advanced, board.num_seats, card]:
            return Fault.CARDS_NOT_CONSERVED
    counts[:] = 0
    paid = won = 0.0
    for seat in range(board.num_players):
        player, held = board.players[seat], 0
        for question in range(len(QUESTION_COPIES)):
            counts[question] += world.minds[seat].questions[question]
            held += int(world.minds[seat].questions[question])
        if held != player.questions_left:
            return Fault.WRONG_HAND_SIZE
        if player.turns > summary.max_laps or (player.declared and player.barred):
            return Fault.COUNTER_OUT_OF_RANGE
        if player.mistakes > 1 and not board.is_over:
            return Fault.GAME_SHOULD_BE_OVER
        paid += world.tally.returns[seat]
        won += float(world.tally.wins[seat])
    for question in range(len(QUESTION_COPIES)):
        if counts[question] + board.spent_questions[question] > QUESTION_COPIES[question]:
            return Fault.CARDS_NOT_CONSERVED
    if abs(won - board.is_over) > 1e-6 or (abs(paid) > 1e-9 and not board.pays_points):
        return Fault.WRONG_RETURNS
    return Fault.NONE


@kernel
def find_salem_faults(memory, counts, faults):
    for row in range(len(faults)):
        world = salem_at(memory[row], 0)
        fault = Fault.NONE if one_seat_acts(world) else Fault.NOT_ONE_SEAT_TO_ACT
        if world.board.phase != Phase.DRAFT:
            fault = max(fault, playing_card_fault(world, counts), tryal_fault(world, counts))
            fault = max(fault, knowledge_fault(world, counts))
        faults[row] = fault


@kernel
def playing_card_fault(world, counts):
    board, summary = world.board, world.board.summary
    for card in range(len(counts)):
        counts[card] = summary.discard[card]
    for place in range(summary.deck_size):
        counts[world.deck[place]] += 1
    counts[Card.BLACK_CAT] += board.phase == Phase.DAWN
    for seat in range(board.num_players):
        player, held = board.players[seat], 0
        hand = world.estate if seat == board.estate_of else world.minds[seat].hand
        for card in range(len(hand)):
            counts[card] += hand[card]
            held += abs(int(hand[card]))
        if held != player.hand_size:
            return Fault.WRONG_HAND_SIZE
        for card in range(len(player.front)):
            counts[card] += player.front[card]
        for card in range(len(player.alibis)):
            counts[card] -= player.alibis[card]
            counts[Card.ALIBI] += player.alibis[card]
        if player.front[Card.MATCHMAKER] > 1:
            return Fault.CARDS_NOT_CONSERVED
        # Only Martha's trial can wait, and only until the step that changed her ability is done.
        may_wait = player.character == Character.MARTHA_COREY and board.depth > 2
        if player.alive and player.points >= player.threshold and not (may_wait or board.is_over):
            return Fault.TRIAL_OVERDUE
    for card in range(Card.NIGHT):
        if counts[card] != (0 if summary.two_left and LEAVES_AT_TWO[card] else SALEM_COPIES[card]):
            return Fault.CARDS_NOT_CONSERVED
    return Fault.CARDS_NOT_CONSERVED if counts[Card.NIGHT] > 1 else Fault.NONE


@kernel
def tryal_fault(world, counts):
    board, witch_cards, townsfolk, paid = world.board, 0, 0, 0.0
    counts[:] = 0
    for seat in range(board.num_players):
        player, mind, held = board.players[seat], world.minds[seat], 0
        for tryal in range(len(mind.tryals)):
            counts[tryal] += mind.tryals[tryal] + player.revealed[tryal]
            held += abs(int(mind.tryals[tryal]))
        if held != player.face_down:
            return Fault.TRYALS_NOT_CONSERVED
        is_witch = among(seat, world.witches)
        if (held > 0) != (player.alive == 1) or (held > 0) != among(seat, board.living):
            return Fault.WRONG_LIFE_OR_SIDE
        if is_witch != (mind.is_witch == 1) or (mind.tryals[Tryal.WITCH] and not is_witch):
            return Fault.WRONG_LIFE_OR_SIDE
        witch_cards += int(mind.tryals[Tryal.WITCH])
        townsfolk += int(held > 0 and not is_witch)
        won = board.winning_side == (Side.WITCHES if is_witch else Side.TOWN)
        due = 0 if board.winning_side == NOBODY else (1 if won else -1)
        if not board.zero_sum and world.tally.returns[seat] != due:
            return Fault.WRONG_RETURNS
        paid += world.tally.returns[seat]
    if board.zero_sum and abs(paid) > 1e-9:
        return Fault.WRONG_RETURNS
    for tryal in range(len(board.first_tryals)):
        if counts[tryal] != board.first_tryals[tryal]:
            return Fault.TRYALS_NOT_CONSERVED
    if (witch_cards == 0 or townsfolk == 0) != (board.winning_side != NOBODY):
        return Fault.GAME_SHOULD_BE_OVER
    return Fault.NONE


@kernel
def knowledge_fault(world, counts):
    """What the seat to act takes for certain is true."""
    board, mind = world.board, world.minds[max(int(world.current_player), 0)]
    if mind.known_witches & ~world.witches:
        return Fault.KNOWS_A_FALSEHOOD
    counts[:] = 0
    for place in range(board.summary.deck_size):
        counts[world.deck[place]] += 1
    for card in range(len(counts)):
        if counts[card] > mind.tracking.deck_limit[card]:
            return Fault.KNOWS_A_FALSEHOOD
    first = 0
    for card in range(len(world.estate)):
        counts[:] = 0
        for place in range(first, first + SALEM_COPIES[card]):
            holder = int(mind.tracking.holders[place]) - 1
            if holder != NOBODY:
                counts[holder] += 1
                hand = world.estate if holder == board.estate_of else world.minds[holder].hand
                if counts[holder] > hand[card]:
                    return Fault.KNOWS_A_FALSEHOOD
        first += SALEM_COPIES[card]
    return Fault.NONE


FIND_FAULTS = {"wolf": find_wolf_faults, "salem": find_salem_faults}
