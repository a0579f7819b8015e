"""Tetrad's knowledge files, put into the keys of `Knowledge`."""

import csv
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, permutations, product

from satcausal.core.errors import InputError, unknown
from satcausal.tables.cells import clean

_PAIR_SECTIONS = {
    "forbiddirect": "forbidden_edges",
    "forbiddengroup": "forbidden_edges",
    "requiredirect": "required_edges",
    "requiredgroup": "required_edges",
}
_TIER = re.compile(r"(\d+)([*-]*)(?: (.*))?")


def is_tetrad_knowledge(lines: Sequence[str]) -> bool:
    first = next((line for _, line in _statements(lines)), "").lower()
    return first.startswith("/knowledge") or first in ("addtemporal", *_PAIR_SECTIONS)


def tetrad_knowledge(
    lines: Sequence[str], variables: Collection[str], place: str
) -> dict[str, Sequence[Sequence[str]]]:
    """A tier marked * has no arrows within it, and one marked - has arrows into the next tier only."""
    tiers: dict[int, list[str]] = defaultdict(list)
    flags: dict[int, str] = defaultdict(str)
    pairs: dict[str, set[tuple[str, ...]]] = {kind: set() for kind in _PAIR_SECTIONS.values()}
    section, separator = "", " "
    causes: list[str] | None = None  # the first line of a group
    for number, line in _statements(lines):
        where = f"{place}, line {number}"
        if line.lower().startswith("/knowledge"):
            separator = "," if "comma" in line.lower() else " "
        elif line.lower() in ("addtemporal", *_PAIR_SECTIONS) and causes is None:
            section = line.lower()
        elif section == "addtemporal" and (tier := _TIER.fullmatch(line)):
            tiers[int(tier[1])] += chain(*_names(tier[3] or "", separator, variables, where))
            flags[int(tier[1])] += tier[2]
        elif section.endswith("direct") and len(ends := _names(line, separator, variables, where)) == 2:
            pairs[_PAIR_SECTIONS[section]].update(product(*ends))
        elif section.endswith("group"):
            names = list(chain(*_names(line, separator, variables, where)))
            pairs[_PAIR_SECTIONS[section]].update(product(causes or (), names))
            causes = names if causes is None else None
        else:
            raise InputError(
                f"{where}: cannot read {line[:60]!r} as Tetrad's knowledge. Write a tier such as '1 age sex' under "
                "addtemporal, or a pair such as 'dose level' under forbiddirect or requiredirect."
            )
    if causes is not None:
        raise InputError(f"{place}: the last group has only its causes. Add a line with its effects.")
    for tier_number, names in tiers.items():
        beyond = [name for later, others in tiers.items() if later > tier_number + 1 for name in others]
        pairs["forbidden_edges"].update(permutations(names, 2) if "*" in flags[tier_number] else ())
        pairs["forbidden_edges"].update(product(names, beyond) if "-" in flags[tier_number] else ())
    edges = {kind: [pair for pair in found if pair[0] != pair[1]] for kind, found in pairs.items()}
    return {"tiers": [tiers[key] for key in sorted(tiers) if tiers[key]], **edges}


def _statements(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    cleaned = enumerate(map(clean, lines), 1)
    return ((number, line) for number, line in cleaned if line and not line.startswith(("//", "#")))


def _names(text: str, separator: str, variables: Collection[str], place: str) -> list[list[str]]:
    """For each word, the variables that it stands for. Tetrad writes a full stop for a space, and * for any text."""
    found = []
    for word in filter(None, map(clean, next(csv.reader([text], delimiter=separator, skipinitialspace=True)))):
        pattern = re.escape(word).replace(r"\.", "[. ]").replace(r"\*", ".*")
        found.append([word] if word in variables else [name for name in variables if re.fullmatch(pattern, name)])
        if not found[-1]:
            raise unknown("variable", word, variables, place)
    return found
