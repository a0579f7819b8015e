"""Where the studies of a record differ in the sign or the size of an edge, and whether one column accounts for it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from scipy import special

from satcausal.core.phrases import few_of, listed
from satcausal.effects.pooling import CLEAR_GAP, CLEAR_SIGN, Slope, are_opposed, pool, typical_drift
from satcausal.records.conflicts import Difference
from satcausal.records.effects import Z95
from satcausal.records.record import Edge, NamedPair, Record

FALSE_ALARMS = 0.002
"""The chance that some study of a sound set is called an outlier, were the graph and the model exact."""
LEAST_GAP = 0.15
"""Standardised sizes that are nearer than this are not worth a word, however many rows show it."""
MOSTLY = 4
"""A column is reversed if this many times as many of its edges flip as keep their sign."""
MOST_SUSPECTS = 12
"""Only so many studies are each set against all the rest."""


class _Vote(NamedTuple):
    """One study on one edge: whether it is `flipped` against the `others`, and if so, whether past doubt."""

    flipped: bool
    others: tuple[str, ...]
    is_clear: bool = False
    outvoted: bool = False


def drift_in(record: Record) -> float:
    """By what share a direct effect commonly differs between the record's studies."""
    return typical_drift(list(_slopes(edge).values()) for edge in record.edges if edge.effect and edge.effect.cause)


def differences_in(record: Record) -> list[Difference]:
    """Reversed columns come first, then opposite signs, then sizes."""
    plain = {(edge.a, edge.b): _slopes(edge) for edge in record.edges}
    edges = {pair: own for pair, own in plain.items() if len(own) > 1}
    votes = {
        (study, (edge.a, edge.b)): vote
        for edge in record.edges
        for study, vote in _votes(_slopes(edge, borrowed=True))
        if vote.flipped or study in plain[edge.a, edge.b]  # a borrowed bias would not flip with its column
    }
    flipped = {pair for (_, pair), vote in votes.items() if vote.is_clear}
    found = [*_reversed_columns(votes), *_opposite_pairs(votes)]
    threshold = max(CLEAR_GAP, -special.ndtri(FALSE_ALARMS / 2 / max(len(votes), 1)))
    drift, joined = drift_in(record), {frozenset((a, b)) for a, _, b in record.best or ()}
    for pair, own in edges.items():
        if pair not in flipped and frozenset(pair) in joined and (study := _outlier(own, drift, threshold)):
            others = tuple(other for other in own if other != study)
            found.append(Difference("size", pair, (study,), others, (pair,), len(others) > 1))
    return found


def warnings_of(differences: Sequence[Difference]) -> list[str]:
    """For the notes of a run."""
    columns = [
        f"{one.variables[0]} in {few_of(one.studies)}" + ("" if one.outvoted else f" against {few_of(one.others)}")
        for one in differences
        if one.kind == "reversed"
    ]
    pairs = [listed(one.variables, "with") for one in differences if one.kind == "opposite"]
    said = [f"Coded the other way round, it seems, since every edge there flips: {few_of(columns)}."] * bool(columns)
    said += [f"The studies find opposite signs for {few_of(pairs)}."] * bool(pairs)
    return [" ".join([*said, "`satcausal conflicts` has each study's estimates."])] if said else []


def _slopes(edge: Edge, *, borrowed: bool = False) -> dict[str, Slope]:
    own = edge.effect.by_study if edge.effect and edge.effect.is_slope else ()
    return {one.study: Slope(one.size, one.error) for one in own if borrowed or not one.borrowed}


def _votes(own: dict[str, Slope]) -> Iterator[tuple[str, _Vote]]:
    """Each study with some sign, against the larger camp of the others that have a clear one."""
    camps: dict[bool, list[str]] = {True: [], False: []}
    for study, slope in own.items():
        if abs(slope.estimate) > CLEAR_SIGN * slope.error:
            camps[slope.estimate > 0].append(study)
    for study, slope in own.items():
        allies = len(camps[slope.estimate > 0]) - (abs(slope.estimate) > CLEAR_SIGN * slope.error)
        rivals = camps[slope.estimate <= 0]
        if abs(slope.estimate) <= Z95 * slope.error or not (allies or rivals):
            continue
        if len(rivals) <= allies:
            yield study, _Vote(False, ())
        else:
            is_clear = any(are_opposed(slope, own[other]) for other in rivals)
            yield study, _Vote(True, tuple(rivals), is_clear, len(rivals) > allies + 1)


def _reversed_columns(votes: dict[tuple[str, NamedPair], _Vote]) -> list[Difference]:
    """The column that accounts for most flips is taken first, and `votes` loses those that it accounts for."""
    found: dict[str, Difference] = {}
    while True:
        around: dict[tuple[str, str], list[NamedPair]] = defaultdict(list)
        clear: dict[NamedPair, set[str]] = defaultdict(set)
        for (study, pair), vote in votes.items():
            if vote.is_clear:
                clear[pair].add(study)
            for name in pair:
                around[study, name].append(pair)
        suspects = []
        for (study, name), pairs in around.items():
            flips = [pair for pair in pairs if votes[study, pair].flipped]
            # An edge between two reversed columns keeps its sign.
            kept = [pair for pair in pairs if pair not in flips and not _flips_too(votes, around, study, pair, name)]
            telling = [
                pair
                for pair in flips
                if not _is_fickle(votes, around, clear[pair] - {study, *votes[study, pair].others}, name)
            ]
            if len(telling) >= max(2, MOSTLY * len(kept)) and any(votes[study, pair].is_clear for pair in telling):
                suspects.append((len(flips), sum(votes[study, pair].outvoted for pair in flips), study, name, flips))
        if not suspects:
            return list(found.values())
        _, outvoted, study, name, flips = max(suspects)
        others = {other for pair in flips for other in votes[study, pair].others}
        for pair in around[study, name]:
            for other in (study, *(others if pair in flips else ())):
                if other == study or votes.get((other, pair), _Vote(False, ())).flipped:
                    del votes[other, pair]
        earlier = found.get(name, Difference("reversed", (name,), (), (), (), False))
        found[name] = replace(
            earlier,
            studies=tuple(sorted({*earlier.studies, study})),
            others=tuple(sorted(others.union(earlier.others))),
            pairs=tuple(sorted({*earlier.pairs, *flips})),
            outvoted=earlier.outvoted or bool(outvoted),
        )


def _is_fickle(
    votes: dict[tuple[str, NamedPair], _Vote],
    around: dict[tuple[str, str], list[NamedPair]],
    allies: Iterable[str],
    name: str,
) -> bool:
    """Whether, in another study in which an edge clearly flips, some of the column's other edges keep their signs."""
    return not all(votes[other, beside].flipped for other in allies for beside in around[other, name])


def _flips_too(
    votes: dict[tuple[str, NamedPair], _Vote],
    around: dict[tuple[str, str], list[NamedPair]],
    study: str,
    pair: NamedPair,
    name: str,
) -> bool:
    """Whether all the other edges at the far end of the pair flip, and there are two at least."""
    rest = [votes[study, other].flipped for other in around[study, pair[pair[0] == name]] if other != pair]
    return len(rest) > 1 and all(rest)


def _opposite_pairs(votes: dict[tuple[str, NamedPair], _Vote]) -> Iterator[Difference]:
    for pair in sorted({pair for (_, pair), vote in votes.items() if vote.is_clear}):
        odd = {study: vote for (study, at), vote in votes.items() if at == pair and vote.is_clear}
        vote = odd[max(odd, key=lambda study: (odd[study].outvoted, study))]
        studies = tuple(sorted(set(odd) - set(vote.others)))
        steady = {name for (study, at), other in votes.items() if study in studies and not other.flipped for name in at}
        lone = tuple(name for name in pair if name not in steady)
        yield Difference("opposite", pair, studies, vote.others, (pair,), vote.outvoted, lone)


def _outlier(own: dict[str, Slope], drift: float, threshold: float) -> str | None:
    """The study farthest from the rest, if it is too far."""
    if (pooled := pool(list(own.values()))).excess < threshold**2:
        return None

    def distance(study: str) -> float:
        slope, rest = own[study], pool([theirs for other, theirs in own.items() if other != study])
        gap, drifted = abs(slope.estimate - rest.estimate), drift * max(abs(slope.estimate), abs(rest.estimate))
        return (gap > LEAST_GAP) * gap / math.hypot(slope.error, rest.error, max(rest.between, drifted))

    def roughly(study: str) -> float:
        return abs(own[study].estimate - pooled.estimate) / math.hypot(own[study].error, pooled.between)

    suspects = set(sorted(own, key=roughly)[-MOST_SUSPECTS:])
    farthest = max((study for study in own if study in suspects), key=distance)
    return farthest if distance(farthest) > threshold else None
