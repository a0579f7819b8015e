"""Refusing knowledge that no causal graph can satisfy."""

from collections import defaultdict, deque
from collections.abc import Iterator

from satcausal.core.errors import InputError
from satcausal.studies.knowledge import Knowledge

Arrows = dict[str, dict[str, str]]
"""For each cause, its known effects, each with the statement that says so."""


def refuse_contradictions(knowledge: Knowledge) -> None:
    """Raise an `InputError` that names a smallest set of statements that cannot all hold.

    Variables that the knowledge does not name may exist, so a cause need not be a direct one.
    """
    if clash := min(_clashes(knowledge), key=len, default=None):
        remedy = "Remove or correct it." if len(clash) == 1 else "Remove or correct one of these."
        raise InputError(f"The knowledge contradicts itself: {'; '.join(clash)}. {remedy}")


def _clashes(knowledge: Knowledge) -> Iterator[list[str]]:
    tier: dict[str, int] = {}
    for number, names in enumerate(knowledge.tiers, 1):
        for name in names:
            if tier.setdefault(name, number) != number:
                yield [f"{name!r} is in both tier {tier[name]} and tier {number} (tiers)"]
    required = {(a, b): f"{a!r} is a direct cause of {b!r} (required_edges)" for a, b in knowledge.required_edges}
    for a, b in knowledge.forbidden_edges:
        if (a, b) in required:
            yield [required[a, b], f"{a!r} is no direct cause of {b!r} (forbidden_edges)"]
    for a, b in knowledge.not_adjacent:
        for pair in ((a, b), (b, a)):
            if pair in required:
                yield [required[pair], f"no edge joins {a!r} and {b!r} (not_adjacent)"]
    arrows: Arrows = defaultdict(dict)
    for (a, b), statement in ({(a, b): f"{a!r} causes {b!r} (causes)" for a, b in knowledge.causes} | required).items():
        arrows[a][b] = statement
    denied = {(a, b) for a, b in knowledge.does_not_cause}
    for cause in sorted(arrows):
        for effect, chain in _shortest_chains(arrows, cause):
            if effect == cause:
                yield [*chain[:-1], f"{chain[-1]}, but nothing causes itself"]
            elif (cause, effect) in denied:
                yield [*chain, f"{cause!r} does not cause {effect!r} (does_not_cause)"]
            elif effect in tier and tier[effect] < tier.get(cause, 0):
                yield [*chain, f"{effect!r} comes before {cause!r} (tiers)"]


def _shortest_chains(arrows: Arrows, cause: str) -> Iterator[tuple[str, list[str]]]:
    queue: deque[tuple[str, list[str]]] = deque([(cause, [])])
    seen = set()
    while queue:
        last, chain = queue.popleft()
        for effect, statement in sorted(arrows.get(last, {}).items()):
            if effect not in seen:
                seen.add(effect)
                queue.append((effect, [*chain, statement]))
                yield queue[-1]
