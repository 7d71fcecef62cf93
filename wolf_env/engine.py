"""Wolf's kernels, joined to the core's loops."""

from crywolf_core.engine.kernels import Engine
from wolf_env import observation
from wolf_env.knowledge import beliefs, sampling
from wolf_env.rules import dealing, legal
from wolf_env.rules import rounds as rules
from wolf_env.state import WolfWorld

ENGINE = Engine(
    __name__,
    WolfWorld,
    start=dealing.start,
    apply=rules.apply,
    mark_legal=legal.mark_legal,
    encode=observation.encode,
    write_truth=beliefs.write_truth,
    write_beliefs=beliefs.write_beliefs,
    evidence_digest=beliefs.evidence_digest,
    imagine=sampling.imagine,
    by_seat=("players", "marks"),
)
