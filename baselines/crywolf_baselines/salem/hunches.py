"""Beliefs about Salem by rules of thumb, with no posterior."""

from crywolf_baselines.salem.day import NO_ACTION
from crywolf_baselines.salem.lookups import player_at, wrongs
from crywolf_baselines.salem.tactics import by_beliefs, by_routine
from crywolf_baselines.salem.traits import Reading, traits_at
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Bytes, Floats, Mask
from salem_env.cards import Tryal
from salem_env.observation import seat_part, table_part

SUSPICION_A_POINT = 0.03  # for each accusation point that a seat has put on the observer


@kernel
def decide(
    observation: Bytes, mask: Mask, key: int, own: Bytes, _beliefs: Floats, scratch: Floats
) -> int:
    traits, reading = traits_at(own, 0), scratch[0]
    action = by_routine(observation, mask, key, traits)
    if action != NO_ACTION:
        return action
    write_hunch(observation, reading)
    return by_beliefs(observation, mask, key, traits, reading)


@kernel
def write_hunch(observation: Bytes, reading: Floats) -> None:
    """A witch knows her own. To the town, each face-down card is as likely as any other."""
    table, seats, cards = table_part(observation), len(reading), 0
    for seat in range(1, seats):
        cards += int(player_at(observation, seat).face_down)
    reading[0, Reading.WITCH] = table.is_witch
    reading[0, Reading.HOLDER] = table.tryals[Tryal.WITCH] > 0
    reading[0, Reading.CONSTABLE] = table.tryals[Tryal.CONSTABLE]
    for seat in range(1, seats):
        part = seat_part(observation, seat)
        if table.is_witch:
            witch = holder = float(part.known_witch)
        else:
            holder = int(table.summary.witch_cards) * int(part.player.face_down) / max(cards, 1)
            holder = min(holder * (1 + SUSPICION_A_POINT * wrongs(observation, seats, seat)), 0.9)
            witch = holder
        reading[seat, Reading.WITCH], reading[seat, Reading.HOLDER] = witch, holder
        reading[seat, Reading.CONSTABLE] = part.was_given[Tryal.CONSTABLE] * 0.5
