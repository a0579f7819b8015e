"""An edge as its probabilities have it."""

from dataclasses import replace

from satcausal.records.posterior import LIKELY
from satcausal.records.record import Edge, Status

ALL_BUT_CERTAIN = 0.99
"""Above this, the samples are too few to tell probabilities apart."""
UNLIKELY = 0.1
"""Under this, a pair is merely not ruled out."""


def believed(edge: Edge) -> Edge:
    """With each kind of edge taken as settled where that is probable, and the marks that follow.

    The marks of an edge that is itself in doubt are those that are probable if it exists. `status` stays as proved.
    """
    if not (chance := edge.probability) or chance["status"] < UNLIKELY:  # too few graphs have it to say more
        return edge
    joined, a_to_b, b_to_a, confounded = (chance[field] for field in ("status", "a_to_b", "b_to_a", "confounded"))
    least = LIKELY if joined >= LIKELY else LIKELY * joined

    def taken(proved: Status | None, holds: float, fails: float) -> Status:
        if proved in ("present", "absent"):
            return proved
        return "present" if holds >= least else "absent" if fails >= least else "possible"

    parts = (
        taken(edge.a_to_b, a_to_b, joined - a_to_b),
        taken(edge.b_to_a, b_to_a, joined - b_to_a),
        # A tail denies both the hidden cause and the arrow back.
        taken(edge.confounded, confounded, joined - confounded - min(a_to_b, b_to_a)),
    )
    marks = Edge.summarising(edge.a, edge.b, (edge.status, *parts)).marks
    return replace(edge, marks=marks, a_to_b=parts[0], b_to_a=parts[1], confounded=parts[2])


def probability_text(value: float) -> str:
    """Two digits, rounded away from certainty, so that nothing seems to pass a threshold that it misses."""
    thousandths = round(value * 1000)
    if max(thousandths, 1000 - thousandths) > 1000 * ALL_BUT_CERTAIN:
        return "<0.01" if value < 0.5 else ">0.99"
    return f"{(thousandths // 10 if value > 0.5 else round(value * 100)) / 100:.2f}"
