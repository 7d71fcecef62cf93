"""Salem's kernels, joined to the core's loops."""

from crywolf_core.engine.kernels import Engine
from salem_env import observation
from salem_env.knowledge import beliefs, notes, sampling
from salem_env.rules import dispatch, legal
from salem_env.state import SalemMind, SalemWorld

ENGINE = Engine(
    __name__,
    SalemWorld,
    start=dispatch.start,
    apply=dispatch.apply,
    mark_legal=legal.mark_legal,
    encode=observation.encode,
    write_truth=beliefs.write_truth,
    write_beliefs=beliefs.write_beliefs,
    notes_size=notes.notes_size,
    evidence_digest=beliefs.evidence_digest,
    side_of=beliefs.side_of,
    imagine=sampling.imagine,
    by_seat=("players", "pairs"),
    hot_mind_bytes=SalemMind.offset_of("passes"),
    evidence=("winning_side", "first_face_down", "passes", "first_met"),
)
