"""What the local learners return."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from satcausal.core.escaping import plain_text
from satcausal.core.saving import Answer, Format
from satcausal.records.record import Edge
from satcausal.records.result_file import plain

FORMAT = 1
NAMES_SHOWN = 20
Names = tuple[str, ...]
_OPEN_MARKS = {
    "<->": "linked by a hidden cause only",
    "<-o": "causes, or linked by a hidden cause",
    "o->": "effects, or linked by a hidden cause",
    "o-o": "causes, effects, or linked by a hidden cause",
}


@dataclass(kw_only=True)
class LocalRecord(Answer):
    """How an answer was made. `complete` is false if a time limit or a cap ended the search early."""

    method: str
    complete: bool = True
    tests: int = 0
    seconds: float = 0.0
    settings: dict[str, Any] = field(default_factory=dict)
    version: str = ""
    notes: list[str] = field(default_factory=list)

    formats: ClassVar = {
        ".json": Format(lambda it: json.dumps({"format": FORMAT} | plain(it), ensure_ascii=False, indent=1) + "\n"),
        ".txt": Format("{}\n".format),
    }

    def _text(self, title: str, lines: Iterable[str]) -> str:
        made = f"{self.method}, {self.settings.get('test')}, {self.tests:,} tests{'' if self.complete else ', partial'}"
        return "\n".join(map(plain_text, [f"{title} ({made})", *(f"  {line}" for line in lines)]))


@dataclass(kw_only=True)
class Blanket(LocalRecord):
    """A Markov blanket. Names are in the order of the columns.

    Attributes
    ----------
    neighbours, spouses
        The parents and children, and the children's other parents. None where the method cannot tell them apart.
    undecided
        Variables that too few rows, the depth or the time kept from being admitted or ruled out.
    """

    target: str
    variables: list[str]
    neighbours: list[str] | None = None
    spouses: list[str] | None = None
    undecided: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        told_apart = self.neighbours is not None
        groups = {"neighbours": self.neighbours, "spouses": self.spouses} if told_apart else {"members": self.variables}
        return self._text(f"Markov blanket of {self.target}", _groups(groups, self.undecided))


@dataclass(kw_only=True)
class Neighbours(LocalRecord):
    """The parents and children of a target."""

    target: str
    variables: list[str]
    undecided: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return self._text(f"Neighbours of {self.target}", _groups({"neighbours": self.variables}, self.undecided))


@dataclass(kw_only=True)
class LocalStructure(LocalRecord):
    """A target's edges in the CPDAG or the PAG.

    Attributes
    ----------
    parents, children, undirected
        The neighbours that cause the target, those that it causes, and the rest.
    marks
        In a PAG, each neighbour's edge, read from the target.
    explored
        The number of variables whose neighbours were searched.
    """

    target: str
    variables: list[str]
    parents: list[str]
    children: list[str]
    undirected: list[str]
    undecided: list[str] = field(default_factory=list)
    explored: int = 0
    marks: dict[str, str] | None = None

    @property
    def edges(self) -> list[Edge]:
        return [
            *(Edge(parent, self.target, "-->") for parent in self.parents),
            *(Edge(self.target, child, "-->") for child in self.children),
            *(Edge(self.target, other, self.marks[other] if self.marks else "---") for other in self.undirected),
        ]

    def __str__(self) -> str:
        groups = {"direct causes": self.parents, "direct effects": self.children, "either": self.undirected}
        if self.marks is not None:
            groups = {"causes": self.parents, "effects": self.children}
            for name in self.undirected:
                groups.setdefault(_OPEN_MARKS.get(self.marks[name], "linked, or both bear on selection"), []).append(
                    name
                )
        return self._text(f"Around {self.target}", _groups(groups, self.undecided))


@dataclass(kw_only=True)
class EquivalentBlankets(LocalRecord):
    """Minimal sets that each tell all there is to tell about the target."""

    target: str
    blankets: list[list[str]]

    @property
    def variables(self) -> list[str]:
        """Those in any blanket."""
        return list(dict.fromkeys(name for blanket in self.blankets for name in blanket))

    @property
    def indispensable(self) -> list[str]:
        """Those in every blanket found."""
        return [name for name in self.variables if all(name in blanket for blanket in self.blankets)]

    def __str__(self) -> str:
        numbered = {str(number): blanket for number, blanket in enumerate(self.blankets, 1)}
        return self._text(f"Equivalent blankets of {self.target}", _groups(numbered, []))


@dataclass(kw_only=True)
class InvariantCauses(LocalRecord):
    """Some of the target's direct causes, never known to be all.

    Attributes
    ----------
    p_values
        For each, the largest p-value of a set that does without it.
    candidates, studies
        Those that were used.
    fits
        Whether any set makes the target follow the same law in all studies. None if the time ran out first.
    """

    target: str
    variables: list[str]
    p_values: dict[str, float]
    candidates: list[str]
    studies: list[str]
    fits: bool | None

    def __str__(self) -> str:
        causes = ", ".join(
            f"{name} (p = {p:.2g})" if p else f"{name} (p < 1e-300)" for name, p in self.p_values.items()
        )
        lines = [
            f"direct causes: {causes or 'none is shown'}",
            f"assumed: the studies differ in nothing that acts directly on {self.target}, and it has no hidden cause",
        ]
        if self.fits is False:
            lines.append("no set fits all the studies, so that assumption or the test's model fails")
        return self._text(f"Invariant causes of {self.target}", lines)


@dataclass(frozen=True)
class CausalPair:
    """`cause` is an ancestor of `effect`, or with `denied` is not. `because` has the pattern's other variables."""

    cause: str
    effect: str
    because: Names
    posterior: float | None = None
    denied: bool = False

    def __str__(self) -> str:
        posterior = "" if self.posterior is None else f", posterior {self.posterior:.2f}"
        verb = "does not cause" if self.denied else "causes"
        return plain_text(f"{self.cause} {verb} {self.effect} (shown by {', '.join(self.because)}{posterior})")


@dataclass(kw_only=True)
class CausalPairs(LocalRecord):
    """Some of the ancestral relations, never all: a pair that is missing may still be cause and effect."""

    claims: list[CausalPair]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each cause with its effect."""
        return [(claim.cause, claim.effect) for claim in self.claims if not claim.denied]

    def __str__(self) -> str:
        return self._text("Causal pairs", list(map(str, self.claims)) or ["none found"])


def _groups(groups: dict[str, Any], undecided: list[str]) -> list[str]:
    lines = [f"{label}: {', '.join(names) or 'none'}" for label, names in groups.items()]
    if undecided:
        more = f" and {len(undecided) - NAMES_SHOWN:,} more" if len(undecided) > NAMES_SHOWN else ""
        lines.append(f"undecided: {', '.join(undecided[:NAMES_SHOWN])}{more}")
    return lines
