"""Tells a refusal of bad input from a bug, although both may be a `ValueError` or a `TypeError`.

A refusal is raised on purpose, by a `raise` statement of crywolf's or of a game's package. The same
types coming out of NumPy, or out of arithmetic on `None`, mean that some code is wrong.
"""

import dis
import traceback
from importlib.metadata import entry_points

_KINDS = (ValueError, TypeError, ModuleNotFoundError)
_OWN_PACKAGES = {"crywolf", "crywolf_core", "crywolf_baselines", "crywolf_training"}
_VERDICT = "is_refusal"


def is_refusal(error: BaseException) -> bool:
    """Whether the error's message alone tells a user what to change."""
    if isinstance(error, OSError):
        return True
    if not isinstance(error, _KINDS) or error.__traceback__ is None:
        return False
    if _VERDICT in vars(error):
        return bool(vars(error)[_VERDICT])
    place = error.__traceback__
    while place.tb_next:
        place = place.tb_next
    if dis.opname[place.tb_frame.f_code.co_code[place.tb_lasti]] != "RAISE_VARARGS":
        return False
    games = {entry.module.partition(".")[0] for entry in entry_points(group="crywolf.games")}
    return place.tb_frame.f_globals.get("__name__", "").partition(".")[0] in _OWN_PACKAGES | games


def keep_verdict(error: BaseException) -> None:
    """Call this before an error goes to another process, which leaves its traceback behind."""
    setattr(error, _VERDICT, is_refusal(error))


def early_exit(error: SystemExit) -> ChildProcessError:
    """The error for code, such as a user's policy, that called `sys.exit` in the midst of work."""
    frames = traceback.extract_tb(error.__traceback__)
    last = next(frame for frame in reversed(frames) if "_sitebuiltins" not in frame.filename)
    return ChildProcessError(
        f"{last.filename}, line {last.lineno}, called exit({error.code!r}) before the work was done"
    )
