"""A hypothesis of where the Witch and Constable cards are and who is a witch, as one integer."""

from crywolf_core.engine.world import MAX_PLAYERS
from crywolf_core.jit.bits import lowest_bit
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.cards import Tryal

# From the low bits up: the set of witches, and then for each seat two bits that count its Witch
# cards and one for the Constable card.
WITCHES = (1 << MAX_PLAYERS) - 1
_SEAT_BITS, _CONSTABLE_BIT = 3, 2
HYPOTHESIS_BITS = MAX_PLAYERS + _SEAT_BITS * MAX_PLAYERS
_WITCH_CARD_EACH = sum(1 << MAX_PLAYERS + _SEAT_BITS * seat for seat in range(MAX_PLAYERS))

# The columns of a list of hypotheses. `STORY` is an entry of `stories`: the first hypothesis or a
# Conspiracy's passes (two bits a seat), and the entry before it.
HYPOTHESIS, STORY = range(2)
HAPPENED, BEFORE = range(2)
NOT_TRACING = -1  # in place of the key with which stories are drawn


@kernel
def card_bit(seat: Seat, tryal: int) -> int:
    """Where a hypothesis counts the Witch cards, or the Constable card, of `seat`."""
    return MAX_PLAYERS + _SEAT_BITS * seat + _CONSTABLE_BIT * (tryal == Tryal.CONSTABLE)


@kernel
def one_card(seat: Seat, tryal: int) -> int:
    """What a face-down card at `seat` adds to a hypothesis."""
    return 0 if tryal == Tryal.NOT_A_WITCH else 1 << int(card_bit(seat, tryal))


@kernel
def held(hypothesis: int, seat: Seat, tryal: int, face_down: int) -> int:
    """How many of the seat's `face_down` cards are of a kind."""
    cards = int(hypothesis) >> int(card_bit(seat, Tryal.WITCH))
    witch_cards, constable = cards & 3, cards >> _CONSTABLE_BIT & 1
    if tryal == Tryal.WITCH:
        return witch_cards
    return constable if tryal == Tryal.CONSTABLE else int(face_down) - witch_cards - constable


@kernel
def with_holders(hypothesis: int) -> int:
    """The same, with the Witch cards' `card_bit` set for each seat that holds any number."""
    return int(hypothesis) | int(hypothesis) >> 1 & _WITCH_CARD_EACH


@kernel
def next_holder(hypothesis: int) -> tuple[Seat, int]:
    """The lowest seat that holds a Witch or Constable card, and the cards of those above it."""
    seat = (lowest_bit(hypothesis & ~WITCHES) - MAX_PLAYERS) // _SEAT_BITS
    return seat, hypothesis & -one_card(seat + 1, Tryal.WITCH)
