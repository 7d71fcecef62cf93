"""A hypothesis of where the Witch and Constable cards are and who is a witch, as one integer."""

from crywolf_core.engine.world import MAX_PLAYERS
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.cards import Tryal

# From the low bits up: the set of witches, a set for the Constable, two bits a seat of Witch cards.
WITCHES = (1 << MAX_PLAYERS) - 1
_CONSTABLE_SHIFT = MAX_PLAYERS
_CARDS_SHIFT = 2 * MAX_PLAYERS


@kernel
def one_card(seat: Seat, tryal: int) -> int:
    """What a face-down card at `seat` adds to a hypothesis."""
    if tryal == Tryal.WITCH:
        return 1 << _CARDS_SHIFT + 2 * int(seat)
    return 1 << _CONSTABLE_SHIFT + int(seat) if tryal == Tryal.CONSTABLE else 0


@kernel
def held(hypothesis: int, seat: Seat, tryal: int, face_down: int) -> int:
    """How many of the seat's `face_down` cards are of a kind."""
    witch_cards = int(hypothesis) >> _CARDS_SHIFT + 2 * int(seat) & 3
    constable = int(hypothesis) >> _CONSTABLE_SHIFT + int(seat) & 1
    if tryal == Tryal.WITCH:
        return witch_cards
    return constable if tryal == Tryal.CONSTABLE else int(face_down) - witch_cards - constable


@kernel
def has_special_card(hypothesis: int, seat: Seat) -> bool:
    return held(hypothesis, seat, Tryal.NOT_A_WITCH, 0) < 0
