"""Worlds that a seat cannot tell from the true one, drawn from what it knows."""

from crywolf_core.engine.chance import draw_kind, mix, next_key, roll, weighted_index
from crywolf_core.engine.world import ask, seat_after
from crywolf_core.jit.compiler import allocating_kernel, kernel
from crywolf_core.jit.records import Seat
from wolf_env.cards import QUESTION_COPIES, TOKENS, Character, clue_token, identity_of
from wolf_env.knowledge.beliefs import observed
from wolf_env.knowledge.posterior import HAND_CARDS, HANDS, likelihoods, weigh_deals
from wolf_env.state import ABSTAINED, NAMED_NOBODY, NOT_NAMED, Chance, Decision, WolfWorld


@allocating_kernel
def imagine(world: WolfWorld, viewer: Seat) -> None:
    board = world.board
    world.dice.key = mix(world.seed, Chance.IMAGINING)
    _imagine_cards(world, viewer)
    unseen = QUESTION_COPIES - board.spent_questions - world.minds[viewer].questions
    for seat in range(board.num_players):
        if seat != viewer:
            for _ in range(board.players[seat].questions_left):
                question = draw_kind(world.dice, unseen)
                unseen[question] -= 1
                world.minds[seat].questions[question] += 1
            _imagine_looks(world, seat)
            _imagine_guess(world, seat)
    if board.turn == viewer and not board.is_over:
        world.current_player = viewer


@allocating_kernel
def _imagine_cards(world: WolfWorld, viewer: Seat) -> None:
    """Draw each seat's hand from the posterior given the hands drawn before it."""
    seats = int(world.board.num_seats)
    observation = observed(world.board, world.minds[viewer], viewer)
    weights = likelihoods(observation, seats)
    for places in range(1, seats):
        drawn = weighted_index(next_key(world.dice), weigh_deals(observation, weights)[places])
        for hand in range(HANDS):
            if hand != drawn:
                weights[:, places, hand] = 0
        mind = world.minds[seat_after(viewer, places, seats)]
        mind.cards[0], mind.cards[1] = HAND_CARDS[drawn, 0], HAND_CARDS[drawn, 1]
        mind.identity = identity_of(mind.cards[0], mind.cards[1])
        mind.guess[:] = NOT_NAMED


@kernel
def _imagine_looks(world: WolfWorld, looker: Seat) -> None:
    board, mind = world.board, world.minds[looker]
    is_shepherd = mind.identity == Character.SHEPHERD
    for target in range(board.num_seats):
        cards = world.minds[target].cards
        for token in range(TOKENS):
            for _ in range(board.marks[looker, target].tokens[token]):
                place = roll(world.dice, 2)
                if clue_token(cards[place], board.summary.advanced, is_shepherd) != token:
                    place = 1 - place
                mind.seen[target, cards[place]] += 1


@kernel
def _imagine_guess(world: WolfWorld, seat: Seat) -> None:
    """Draw the sealed names that `seat` has given, and ask it for what comes next."""
    board, mind = world.board, world.minds[seat]
    if board.is_over:
        mind.guess[0], mind.guess[1] = board.shown_guesses[seat, 0], board.shown_guesses[seat, 1]
        return
    declared, names = board.players[seat].declared, 1 if mind.identity == Character.WOLF else 2
    if seat == board.turn:
        if not declared and not board.summary.closing:
            ask(world, seat, Decision.TURN)
            return
        names = roll(world.dice, names)
        ask(world, seat, Decision.SECOND_NAME if names else Decision.FIRST_NAME)
    elif not declared:
        if not board.summary.closing or seat > board.turn:
            return
        if roll(world.dice, board.num_seats + 1) == 0:
            mind.guess[0] = ABSTAINED
            return
    for place in range(names):
        while mind.guess[place] == NOT_NAMED:
            named = roll(world.dice, board.num_seats)
            if named == seat:
                mind.guess[place] = NAMED_NOBODY
            elif named != mind.guess[0]:
                mind.guess[place] = named
