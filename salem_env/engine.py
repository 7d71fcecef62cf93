"""Salem's kernels, joined to the core's loops."""

from crywolf_core.engine.kernels import Engine
from salem_env import actions, observation
from salem_env.knowledge import beliefs, sampling
from salem_env.rules import dispatch as rules
from salem_env.state import SalemMind, SalemWorld

ENGINE = Engine(
    __name__,
    SalemWorld,
    start=rules.start,
    apply=rules.apply,
    mark_legal=actions.mark_legal,
    encode=observation.encode,
    write_truth=beliefs.write_truth,
    write_beliefs=beliefs.write_beliefs,
    evidence_digest=beliefs.evidence_digest,
    side_of=beliefs.side_of,
    imagine=sampling.imagine,
    by_seat=("players", "pairs"),
    hot_mind_bytes=SalemMind.offset_of("passes"),
)
