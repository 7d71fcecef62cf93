"""What an env may do with an illegal action."""

import warnings

from crywolf_core.inputs.checks import shown

ON_ILLEGAL = ("raise", "replace")


def warn_of_replacement(action: object) -> None:
    warnings.warn(
        f"the illegal action {shown(action)} was replaced by a random legal one; use the action "
        "mask. Later ones only set info['illegal_action'].",
        stacklevel=3,
    )
