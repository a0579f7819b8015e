"""Names in different studies that may mean the same variable."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from difflib import SequenceMatcher
from itertools import combinations

from satcausal.core.phrases import few_of

MOST_ALIKE = 200
"""Among more names than this with the same first letter and digits, only case and punctuation are compared."""
SLIP = 0.85
"""The share of letters that agree after one slip in a name of seven."""


def similar_names(studies_of: Mapping[str, Set[str]]) -> Iterator[tuple[str, str]]:
    """Two names that share a study are two variables, and so are names whose digits differ."""
    groups: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in sorted(studies_of):
        bare = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())
        groups[bare[:1], *re.findall(r"\d+", bare)][bare].append(name)
    for group in groups.values():
        pairs = [pair for names in group.values() for pair in combinations(names[:MOST_ALIKE], 2)]
        yield from ((a, b) for a, b in pairs if studies_of[a].isdisjoint(studies_of[b]))
        for first, second in combinations(group, 2) if len(group) <= MOST_ALIKE else ():
            apart = [(a, b) for a in group[first] for b in group[second] if studies_of[a].isdisjoint(studies_of[b])]
            if apart and _alike(*sorted((first, second), key=len)):
                yield from apart


def similar_names_notes(sources_of: Mapping[str, Set[str]], place: str = "") -> list[str]:
    alike = few_of([f"{a!r} with {b!r}" for a, b in similar_names(sources_of)])
    start = f"{place}: similar" if place else "Similar"
    return [f"{start} names were read as different variables: {alike}."] if alike else []


def _alike(short: str, long: str) -> bool:
    if len(short) < 3 or len(long) > 2 * len(short) + 3:
        return False
    letters = iter(long)
    abbreviated = short[-1] == long[-1] and all(letter in letters for letter in short)
    return long.startswith(short) or abbreviated or SequenceMatcher(None, short, long).ratio() >= SLIP
