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
    table = world.table
    world.dice.key = mix(world.seed, Chance.IMAGINING)
    _imagine_cards(world, viewer)
    unseen = QUESTION_COPIES - table.spent_questions - world.minds[viewer].questions
    for seat in range(table.num_players):
        if seat != viewer:
            for _ in range(table.players[seat].questions_left):
                question = draw_kind(world.dice, unseen)
                unseen[question] -= 1
                world.minds[seat].questions[question] += 1
            _imagine_looks(world, seat)
            _imagine_guess(world, seat)
    if table.turn == viewer and not table.is_over:
        world.current_player = viewer


@allocating_kernel
def _imagine_cards(world: WolfWorld, viewer: Seat) -> None:
    """Draw each seat's hand from the posterior given the hands drawn before it."""
    seats = int(world.table.num_seats)
    observation = observed(world.table, world.minds[viewer], viewer)
    weights = likelihoods(observation, seats)
    for row in range(1, seats):
        drawn = weighted_index(next_key(world.dice), weigh_deals(observation, weights)[row])
        for hand in range(HANDS):
            if hand != drawn:
                weights[:, row, hand] = 0
        mind = world.minds[seat_after(viewer, row, seats)]
        mind.cards[0], mind.cards[1] = HAND_CARDS[drawn, 0], HAND_CARDS[drawn, 1]
        mind.identity = identity_of(mind.cards[0], mind.cards[1])
        mind.guess[:] = NOT_NAMED


@kernel
def _imagine_looks(world: WolfWorld, looker: Seat) -> None:
    table, mind = world.table, world.minds[looker]
    is_shepherd = mind.identity == Character.SHEPHERD
    for target in range(table.num_seats):
        cards = world.minds[target].cards
        for token in range(TOKENS):
            for _ in range(table.marks[looker, target].tokens[token]):
                place = roll(world.dice, 2)
                if clue_token(cards[place], table.summary.advanced, is_shepherd) != token:
                    place = 1 - place
                mind.seen[target, cards[place]] += 1


@kernel
def _imagine_guess(world: WolfWorld, seat: Seat) -> None:
    """Draw the sealed names that `seat` has given, and ask it for what comes next."""
    table, mind = world.table, world.minds[seat]
    if table.is_over:
        mind.guess[0], mind.guess[1] = table.shown_guesses[seat, 0], table.shown_guesses[seat, 1]
        return
    declared, names = table.players[seat].declared, 1 if mind.identity == Character.WOLF else 2
    if seat == table.turn:
        if not declared and not table.summary.closing:
            ask(world, seat, Decision.TURN)
            return
        names = roll(world.dice, names)
        ask(world, seat, Decision.SECOND_NAME if names else Decision.FIRST_NAME)
    elif not declared:
        if not table.summary.closing or seat > table.turn:
            return
        if roll(world.dice, table.num_seats + 1) == 0:
            mind.guess[0] = ABSTAINED
            return
    for place in range(names):
        while mind.guess[place] == NOT_NAMED:
            named = roll(world.dice, table.num_seats)
            if named == seat:
                mind.guess[place] = NAMED_NOBODY
            elif named != mind.guess[0]:
                mind.guess[place] = named
