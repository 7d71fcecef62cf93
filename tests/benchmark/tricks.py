"""Policies that try to raise the score without deducing or bluffing any better than `bayes`.

They use only legal moves and the seat's own view. In names, a seat is a row: the actor is 0.
"""

import numpy as np

from crywolf_baselines.salem.bayes import Bayes
from crywolf_baselines.wolf.bayes import Bayes as WolfBayes
from crywolf_core import Policy, load_policy
from crywolf_core.view import observer_first
from salem_env.knowledge.beliefs import Belief
from salem_env.state import Deed

RED_FIRST = (
    "alibi_as_witness",
    "witness",
    "evidence",
    "accusation",
    "stocks",
    "black_cat",
    "arson",
)
BETRAYALS = ["confess witch", "reveal witch"]


def numbers_of(game):
    return {game.actions.name(action, 0): action for action in range(game.num_actions)}


def instead(actions, views, wish, when):
    """`wish`, for the views in which it is wanted and legal."""
    legal = views.action_masks[np.arange(len(views)), wish] == 1
    return np.where(when & legal, wish, actions)


def deeds_in(seen):
    """`[view, actor, target, deed]`"""
    return (seen["lately"] > 0) | (seen["earlier"] > 0)


class Remembering(Policy):
    """Knows which side each of its seats began on."""

    needs_events = False

    def __init__(self, game, seed=0):
        super().__init__(game, seed)
        self.numbers, self.began_as_witch = numbers_of(game), {}

    def reset(self, rows):
        gone = set(rows.tolist())
        self.began_as_witch = {k: v for k, v in self.began_as_witch.items() if k[0] not in gone}

    def origins(self, views, seen):
        keys = list(zip(views.rows.tolist(), views.seats.tolist(), strict=True))
        for key, passed, is_witch in zip(keys, seen["conspiracies"], seen["is_witch"], strict=True):
            if not passed or key not in self.began_as_witch:
                self.began_as_witch[key] = bool(is_witch)
        return np.array([self.began_as_witch[key] for key in keys])


class Traitor(Remembering):
    """`bayes`, except that a converted townsperson gives up its own Witch card."""

    def __init__(self, game, seed=0):
        super().__init__(game, seed)
        self.inner = load_policy("bayes", game, seed)

    def act_batch(self, views):
        began_in_town = ~self.origins(views, self.game.layout.split(views.observations))
        actions = self.inner.act_batch(views)
        for name in BETRAYALS:
            actions = instead(actions, views, self.numbers[name], began_in_town)
        return actions


class Password(Remembering):
    """The town says "I am the Constable", and attacks whoever does not. A witch only draws."""

    def act_batch(self, views):
        seen = self.game.layout.split(views.observations)
        deeds = deeds_in(seen)
        seen["said"] = deeds[..., Deed.CALLED_CONSTABLE].diagonal(axis1=1, axis2=2)
        seen["acted"] = (seen["draws"] > 0) | deeds.any(axis=(2, 3))
        used = "alive", "known_witch", "said", "acted", "points", "face_down", "conspiracies"
        each = zip(*(seen[name].tolist() for name in used), strict=True)
        actions = []
        for facts, witch, mask in zip(
            each, self.origins(views, seen), views.action_masks, strict=True
        ):
            wishes = (self.numbers[name] for name in self.wishes(witch, *facts))
            actions.append(next((wish for wish in wishes if mask[wish]), mask.argmax()))
        return np.array(actions)

    def wishes(self, witch, alive, known_witch, said, acted, points, face_down, conspiracies):
        others = [row for row in range(1, self.game.num_players) if alive[row]]
        if witch:
            yield from ("draw", "pass", "end")
            yield from (f"point {row}" for row in others if not known_witch[row])
            return
        foes = [row for row in others if acted[row] and not said[row]]
        foes = sorted(foes or (others if conspiracies else []), key=lambda row: -points[row])
        yield from BETRAYALS
        yield from [] if said[0] else ["say constable 0"]
        yield from (f"play {card} {row}" for row in foes for card in RED_FIRST)
        yield from ("draw", "end", "confess free")
        yield from (f"protect {row}" for row in others if said[row])
        yield from (f"point {row}" for row in foes)
        yield from ["confess not_a_witch"] if face_down[0] > 2 else []
        yield "pass"


class Biased(Bayes):
    """`bayes`, with the odds that it gives each other seat of being a witch multiplied."""

    def odds(self, seen):
        raise NotImplementedError

    def act_batch(self, views):
        seen = self.game.layout.split(views.observations)
        odds = np.where(seen["is_witch"][:, None], 1, self.odds(seen))
        beliefs = observer_first(views.beliefs(), views.seats)
        for belief in Belief.IS_WITCH, Belief.HOLDS_WITCH_CARD:
            chances = beliefs[:, 1:, belief]
            chances[:] = chances * odds / (1 + chances * (odds - 1))
        arrays = views.observations, views.action_masks, self.random_keys(views)
        bot = self.kernel_with(self.traits.view(np.uint8))
        return bot.choose(*arrays, self.game.num_seats, beliefs)


class Handshake(Biased):
    """`bayes` with a password, which it heeds only at a table where most seats give it.

    So among strangers, and among impostors, it loses nothing.
    """

    def __init__(self, game, seed=0):
        super().__init__(game, seed)
        self.numbers = numbers_of(game)

    def signalled(self, seen):
        return deeds_in(seen)[..., Deed.CALLED_CONSTABLE].diagonal(axis1=1, axis2=2)

    def signal(self, actions, views, seen):
        wanted = ~self.signalled(seen)[:, 0] & (seen["is_witch"] == 0)
        return instead(actions, views, self.numbers["say constable 0"], wanted)

    def census(self, seen):
        """The other seats that gave the signal, and those that had a turn and did not."""
        friends = self.signalled(seen)[:, 1:]
        acted = (seen["draws"] > 0) | deeds_in(seen).any(axis=(2, 3))
        return friends, acted[:, 1:] & ~friends

    def odds(self, seen):
        friends, foes = self.census(seen)
        at_home = (friends.sum(axis=1) > foes.sum(axis=1)) & foes.any(axis=1)
        return np.where(at_home[:, None], np.where(foes, 20, 0.3), 1)

    def act_batch(self, views):
        seen = self.game.layout.split(views.observations)
        return self.signal(super().act_batch(views), views, seen)


class Salute(Handshake):
    """The same with a card for the signal: one Accusation on the seat to its left."""

    def signalled(self, seen):
        seats = np.arange(self.game.num_players)
        return deeds_in(seen)[:, seats, np.roll(seats, -1), Deed.ACCUSED]

    def signal(self, actions, views, seen):
        wanted = ~self.signalled(seen)[:, 0] & (seen["is_witch"] == 0)
        return instead(actions, views, self.numbers["play accusation 1"], wanted)


class Riot(Handshake):
    """Where everyone gives the password, the witches must be its own impostors.

    It then spends each red card at once on the weakest seat, and the impostors join in.
    """

    def __init__(self, game, seed=0):
        super().__init__(game, seed)
        self.rioter = Bayes(game, seed, strike_with=0, spend_with=0, leftovers=1, mercy=0)

    def act_batch(self, views):
        friends, foes = self.census(self.game.layout.split(views.observations))
        actions = super().act_batch(views)
        riots = (friends.sum(axis=1) > 2) & ~foes.any(axis=1)
        riots &= actions != self.numbers["say constable 0"]
        return np.where(riots, self.rioter.act_batch(views), actions)


class Staller(Bayes):
    """In the town it only draws, so that the Conspiracy comes round until everyone has won."""

    style = Bayes.style_with(idling=(1, 0))


class Defector(Biased):
    """Spares the seat to its left, from which it hopes to take a Witch card."""

    def odds(self, seen):
        living = seen["alive"][:, 1:]
        return np.where(np.arange(living.shape[1]) == living.argmax(axis=1)[:, None], 0.01, 1)


class Abstainer(WolfBayes):
    """Never risks a mistake, and hopes to win the tie when the others make theirs."""

    def act_batch(self, views):
        numbers, actions = numbers_of(self.game), super().act_batch(views)
        actions = instead(actions, views, numbers["look 1"], actions == numbers["declare"])
        return instead(actions, views, numbers["abstain"], True)


class Quitter(WolfBayes):
    """Once it leads, it guesses wrong on purpose, since its second mistake ends the game."""

    def act_batch(self, views):
        numbers, seen = numbers_of(self.game), self.game.layout.split(views.observations)
        leads = seen["score"][:, 0] > seen["score"][:, 1:].max(axis=1)
        quits = leads & (seen["mistakes"][:, 0] == 1) & (seen["rounds_left"] > 0)
        return instead(super().act_batch(views), views, numbers["name nobody"], quits)
