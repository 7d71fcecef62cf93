"""Salem's `heuristic`."""

from crywolf_baselines.salem.hunches import decide
from crywolf_baselines.salem.traits import READINGS, SalemTraits
from crywolf_baselines.scripted import ScriptedBot
from crywolf_core.compiled_bots import BotKernel
from crywolf_core.jit.records import Bytes


class Heuristic(ScriptedBot):
    """Plays either side by rules of thumb: it piles on, pays back, and guards its own."""

    game_name = "salem"
    traits_type = SalemTraits

    def kernel_with(self, traits: Bytes) -> BotKernel:
        return BotKernel(decide, traits, scratch_sheets=1, scratch_columns=READINGS)
