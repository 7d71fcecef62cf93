"""Worlds that a seat cannot tell from the true one, drawn from what it knows."""

import numpy as np

from crywolf_core.engine.chance import Dice, mix, next_key, roll, weighted_index
from crywolf_core.engine.world import IDLE, MAX_PLAYERS, NOBODY, among, ask, only
from crywolf_core.jit.bits import count_bits
from crywolf_core.jit.compiler import allocating_kernel, kernel
from crywolf_core.jit.records import Ints, Seat
from salem_env.bookkeeping.clues import remember_meeting
from salem_env.cards import CHARACTERS, TRYALS, Side, Tryal
from salem_env.knowledge.hypotheses import BEFORE, HAPPENED, HYPOTHESIS, STORY, WITCHES, held
from salem_env.knowledge.notes import no_notes
from salem_env.knowledge.posterior import weigh_hypotheses
from salem_env.knowledge.sampling_cards import imagine_playing_cards
from salem_env.rules.conspiracy import exchange
from salem_env.rules.dealing import offer_characters, seed_dice, shuffle_characters, shuffle_tryals
from salem_env.rules.night import constable, most_pointed_at, next_to_point
from salem_env.rules.seats import right_of
from salem_env.rules.steps import top
from salem_env.state import MAX_CONSPIRACIES, Chance, Clue, Decision, Phase, SalemWorld, Task


@allocating_kernel
def imagine(world: SalemWorld, viewer: Seat) -> None:
    board = world.board
    if board.phase == Phase.DRAFT:
        _imagine_draft(world, viewer)
    else:
        dice = world.pick_dice
        dice.key = mix(world.seed, Chance.IMAGINING)
        present = _imagine_tryals(world, viewer, dice)
        _imagine_pointing(world, viewer, present, dice)
        imagine_playing_cards(world, viewer, dice)
    seed_dice(world)
    if not board.is_over and top(board).kind != Task.SECRET_CHOICES:
        ask(world, top(board).seat, top(board).kind)


@kernel
def _imagine_draft(world: SalemWorld, viewer: Seat) -> None:
    shuffle_characters(world)
    own, pile, left = world.minds[viewer].offered, world.character_pile, 0
    for place in range(CHARACTERS):
        if pile[place] != own[0] and pile[place] != own[1]:
            pile[left] = pile[place]
            left += 1
    for seat in range(world.board.num_players):
        if seat != viewer:
            left -= 2
            offer_characters(world, seat, pile[left], pile[left + 1])
            if seat < top(world.board).seat:
                world.minds[seat].kept = pile[left]
    shuffle_tryals(world)


@allocating_kernel
def _imagine_tryals(world: SalemWorld, viewer: Seat, dice: Dice) -> int:
    """Draw one whole story of the Tryal cards, and return who was at its latest meeting."""
    board, own = world.board, world.minds[viewer]
    listed, weights, stories = weigh_hypotheses(board, own, viewer, next_key(dice), no_notes())
    drawn = weighted_index(next_key(dice), weights)
    passes, story = np.empty(MAX_CONSPIRACIES, np.int64), listed[drawn, STORY]
    for number in range(board.summary.conspiracies - 1, -1, -1):
        passes[number], story = stories[story, HAPPENED], stories[story, BEFORE]
    deal, witches = stories[story, HAPPENED], listed[drawn, HYPOTHESIS] & WITCHES
    # Any witch whom no card explains was one from the start of a position.
    deal |= witches & ~_converts(world, passes)
    for seat in range(board.num_players):
        world.starting_sides[seat] = Side.WITCHES if among(seat, deal) else Side.TOWN
        if seat != viewer:
            mind = world.minds[seat]
            mind.is_witch = among(seat, deal)
            for tryal in range(TRYALS):
                mind.tryals[tryal] = held(deal, seat, tryal, board.first_face_down[seat])
                mind.first_tryals[tryal] = mind.tryals[tryal]
    world.witches = witches
    return _relive_trail(world, viewer, deal & WITCHES, passes)


@kernel
def _first_living(world: SalemWorld) -> int:
    living = 0
    for seat in range(world.board.num_players):
        living |= only(seat) if world.board.first_face_down[seat] else 0
    return living


@kernel
def _takers_of_witch_cards(passes: int, living: int, players: int) -> int:
    takers = 0
    for seat in range(players):
        if passes >> 2 * seat & 3 == Tryal.WITCH:
            takers |= only(right_of(seat, living, players))
    return takers


@kernel
def _converts(world: SalemWorld, passes: Ints) -> int:
    """The seats that took a Witch card in some Conspiracy."""
    board, living, converts, number = world.board, _first_living(world), 0, 0
    for entry in board.trail[: board.trail_length]:
        if entry.clue == Clue.DIED:
            living &= ~only(entry.seat)
        elif entry.clue == Clue.CONSPIRACY:
            converts |= _takers_of_witch_cards(int(passes[number]), living, int(board.num_players))
            number += 1
    return converts


@kernel
def _relive_trail(world: SalemWorld, viewer: Seat, first_witches: int, passes: Ints) -> int:
    """Give the other seats the memories of this story. Returns who was at the latest meeting."""
    board, players, given = world.board, int(world.board.num_players), world.passing
    living, witches, present, conspiracies, meetings = _first_living(world), first_witches, 0, 0, 0
    for entry in board.trail[: board.trail_length]:
        if entry.clue == Clue.DRAWN or entry.clue == Clue.SHOWN:
            if entry.seat != viewer:
                world.minds[entry.seat].tryals[entry.detail] -= 1
        elif entry.clue == Clue.DIED:
            living &= ~only(entry.seat)
        elif entry.clue == Clue.CONSPIRACY:
            for seat in range(players):
                given[seat] = passes[conspiracies] >> 2 * seat & 3
            for seat in range(players):
                if seat != viewer:
                    world.minds[seat].met_lately = 0
                    if among(seat, living):
                        exchange(world.minds[seat], seat, given, living, players)
            witches |= _takers_of_witch_cards(int(passes[conspiracies]), living, players)
            conspiracies += 1
        elif entry.clue == Clue.MEETING:
            meetings += 1
            present = witches if board.from_position and meetings == 1 else witches & living
            for seat in range(players):
                if seat != viewer and among(seat, present):
                    remember_meeting(world.minds[seat], present, meetings)
        else:
            raise AssertionError("a clue cannot be relived")
    return 0 if board.from_position and meetings == 1 else present


@allocating_kernel
def _imagine_pointing(world: SalemWorld, viewer: Seat, present: int, dice: Dice) -> None:
    """Draw the witches' latest choices and, while eyes are closed, who is to act."""
    board, own = world.board, world.minds[viewer]
    choosing = not board.is_over and top(board).kind == Task.SECRET_CHOICES
    pointed = np.zeros(MAX_PLAYERS, np.int8)
    if among(viewer, present):
        pointed[:] = own.pointed
    elif choosing:
        stages = count_bits(present)
        if (
            board.phase == Phase.NIGHT
            and board.summary.constable_card
            and constable(world) != viewer
        ):
            stages += 1
        for _ in range(stages if own.decision != IDLE else roll(dice, stages)):
            pointed[next_to_point(board, present, pointed)] = 1 + _any_seat(board.living, dice)
    else:
        for seat in range(board.num_players):
            if among(seat, present):
                sealed = board.victim == NOBODY
                pointed[seat] = 1 + (
                    _any_seat(board.living_at_dusk, dice) if sealed else int(board.victim)
                )
    for seat in range(board.num_players):
        if among(seat, present):
            world.minds[seat].pointed[:] = pointed
    world.victim = most_pointed_at(board, pointed)
    if choosing:
        witch = next_to_point(board, present, pointed)
        if witch == NOBODY:
            ask(world, constable(world), Decision.PROTECT)
        else:
            ask(world, witch, Decision.POINT)


@kernel
def _any_seat(seats: int, dice: Dice) -> Seat:
    seat = roll(dice, MAX_PLAYERS)
    while not among(seat, seats):
        seat = roll(dice, MAX_PLAYERS)
    return seat
