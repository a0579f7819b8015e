"""What the user knows without the data, and refusing what no causal graph can satisfy."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.studies.tetrad_knowledge import is_tetrad_knowledge, tetrad_knowledge
from satcausal.tables.cells import clean

Pairs = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Knowledge:
    """Knowledge always wins over data.

    Parameters
    ----------
    tiers
        Groups of variables in time order: nothing causes a variable of an earlier tier.
    causes, does_not_cause
        Pairs of cause and effect, directly or through other variables.
    required_edges, forbidden_edges
        Pairs of direct cause and effect, in this direction only.
    not_adjacent
        Pairs with no edge of any kind.
    exogenous
        Variables that nothing causes, such as age. They share hidden causes only with each other.
    """

    tiers: Pairs = ()
    causes: Pairs = ()
    does_not_cause: Pairs = ()
    required_edges: Pairs = ()
    forbidden_edges: Pairs = ()
    not_adjacent: Pairs = ()
    exogenous: Sequence[str] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def stated(self) -> dict[str, Any]:
        """The keywords that were given, as plain lists."""
        return {
            kind: [entry if isinstance(entry, str) else list(entry) for entry in entries]
            for kind, entries in vars(self).items()
            if entries
        }

    def tier_of(self, names: Sequence[str]) -> np.ndarray:
        """NaN for a variable in no tier."""
        tier = {name: number for number, members in enumerate(self.tiers) for name in members}
        return np.array([tier.get(name, np.nan) for name in names], float)


KINDS = tuple(part.name for part in fields(Knowledge))
_OF_PAIRS = tuple(kind for kind in KINDS if kind not in ("tiers", "exogenous"))


def read_knowledge(
    source: Any, variables: Collection[str], place: str = "knowledge", notes: list[str] | None = None
) -> Knowledge:
    """From a `Knowledge`, a dict, a TOML file or one of Tetrad, with its shape and its names checked."""
    if source is None:
        return Knowledge()
    if isinstance(source, str | os.PathLike):
        from satcausal.studies.study_file import parse_toml, read_lines

        place, lines = os.fspath(source), read_lines(Path(source), [] if notes is None else notes)
        content = (
            tetrad_knowledge(lines, variables, place) if is_tetrad_knowledge(lines) else parse_toml(lines, Path(source))
        )
        source = content["knowledge"] if "knowledge" in content and set(content) <= {"knowledge", "study"} else content
    entries = vars(source) if isinstance(source, Knowledge) else source
    if not isinstance(entries, Mapping):
        raise InputError(f"{place}: cannot be {source!r}. Give a Knowledge, a dict, or a TOML file with [knowledge].")
    for kind in entries:
        if kind not in KINDS:
            raise unknown("key", kind, KINDS, place)
    known = set(variables)
    return Knowledge(**{kind: _groups(kind, groups, known, f"{place}, {kind}") for kind, groups in entries.items()})


def _groups(kind: str, groups: Any, known: set[str], place: str) -> Any:
    if kind == "exogenous":
        if not _is_list(groups) or any(map(_is_list, groups)):
            raise InputError(f'{place}: cannot be {groups!r}. Write it as exogenous = ["age", "sex"].')
        names = sorted(set(map(clean, groups)))
        if strangers := [name for name in names if name not in known]:
            raise unknown("variable", strangers[0], known, place)
        return tuple(names)
    shape = '[["age", "sex"], ["dose"]]' if kind == "tiers" else '[["dose", "outcome"]]'
    if not _is_list(groups) or not all(_is_list(group) and (kind == "tiers" or len(group) == 2) for group in groups):
        raise InputError(f"{place}: cannot be {groups!r}. Write it as {kind} = {shape}.")
    cleaned = [tuple(map(clean, group)) for group in groups]
    seen: set[str] = set()
    for group in cleaned:
        seen = seen if kind == "tiers" else set()
        for name in group:
            if name not in known:
                raise unknown("variable", name, known, place)
            if name in seen:
                raise InputError(
                    f"{place}: {name!r} stands twice in {'the tiers' if kind == 'tiers' else 'one pair'}. Name it once."
                )
            seen.add(name)
    return tuple(tuple(sorted(tier)) for tier in cleaned) if kind == "tiers" else tuple(sorted(set(cleaned)))


def _is_list(value: object) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | Mapping)


def merged(first: Knowledge, second: Knowledge) -> Knowledge:
    """All that either says. A second list of tiers is kept as the pairs that it rules out."""
    pairs = {kind: {*map(tuple, getattr(first, kind)), *map(tuple, getattr(second, kind))} for kind in _OF_PAIRS}
    if first.tiers and first.tiers != second.tiers:
        for position, tier in enumerate(second.tiers):
            pairs["does_not_cause"] |= {
                (late, early) for late in tier for before in second.tiers[:position] for early in before
            }
    stated = {kind: tuple(sorted(found)) for kind, found in pairs.items()}
    return Knowledge(
        first.tiers or second.tiers, **stated, exogenous=tuple(sorted({*first.exogenous, *second.exogenous}))
    )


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
    arrows = {(a, b): f"{a!r} causes {b!r} (causes)" for a, b in knowledge.causes} | required
    denied = {(a, b) for a, b in knowledge.does_not_cause}
    for cause, effect, chain in _shortest_chains(arrows) if arrows else ():
        if effect == cause:
            yield [*chain[:-1], f"{chain[-1]}, but nothing causes itself"]
        elif (cause, effect) in denied:
            yield [*chain, f"{cause!r} does not cause {effect!r} (does_not_cause)"]
        elif effect in knowledge.exogenous:
            yield [*chain, f"nothing causes {effect!r} (exogenous)"]
        elif effect in tier and tier[effect] < tier.get(cause, 0):
            yield [*chain, f"{effect!r} comes before {cause!r} (tiers)"]


def _shortest_chains(arrows: Mapping[tuple[str, str], str]) -> Iterator[tuple[str, str, list[str]]]:
    """The statements that lead from each cause to each of its effects, and round to itself."""
    import networkx  # slow to import

    graph = networkx.DiGraph(sorted(arrows))
    for cause in sorted(graph):
        paths = list(networkx.single_source_shortest_path(graph, cause).values())
        for path in [*paths[1:], *([*path, cause] for path in paths if graph.has_edge(path[-1], cause))]:
            yield cause, path[-1], [arrows[step] for step in pairwise(path)]
