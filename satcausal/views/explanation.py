"""Why a claim holds, in words."""

import math
from collections import Counter
from collections.abc import Sequence

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import counted, listed
from satcausal.records.explanation import Argument, Deduction, Reason
from satcausal.records.findings import BY_DESIGN, Finding
from satcausal.records.record import NamedEdges, Record
from satcausal.views import legend
from satcausal.views.edge_filter import is_summary
from satcausal.views.sentences import sentence, statement
from satcausal.views.text import wrapped
from satcausal.views.verdicts import verdict

GROUPED_FROM = 4
"""This many separations of one variable become one sentence."""
MOST_EDGES = 15
_UNCAUSED = "By design, nothing causes the interventions, and they share no hidden cause."


class Numbered:
    """Findings as a numbered list, in which routine ones, such as the many separations of one variable, come last and
    share a number unless `whole`."""

    def __init__(self, findings: Sequence[Finding], argument: Argument | None = None, *, whole: bool = False) -> None:
        alone = {argument.contradicted} if argument else set()
        loose = [one for one in findings if one.kind == "separated" and one not in alone and not whole]
        groups: dict[str, list[Finding]] = {}
        while loose:
            name, count = Counter(name for one in loose for name in one.variables).most_common(1)[0]
            if count < GROUPED_FROM:
                break
            groups[name] = [one for one in loose if name in one.variables]
            loose = [one for one in loose if name not in one.variables]
        shared = [(_separations_of(name, group), group) for name, group in groups.items()]
        if uncaused := [one for one in findings if (one.kind, one.source) == ("exogenous", BY_DESIGN) and not whole]:
            shared.append((sentence(uncaused[0]) if len(uncaused) == 1 else _UNCAUSED, uncaused))
        in_groups = {one for _, group in shared for one in group}
        singles = sorted((one for one in findings if one not in in_groups), key=lambda one: one.kind == "separated")
        entries = [*((sentence(one), [one]) for one in singles), *shared]
        self._sentences = [words for words, _ in entries]
        self._number = {one: number for number, (_, group) in enumerate(entries, 1) for one in group}

    def lines(self, indent: str = "  ", most: int | None = None) -> list[str]:
        shown = enumerate(self._sentences[:most], 1)
        lines = [line for number, words in shown for line in wrapped([words], f"{indent}({number}) ")]
        left = len(self._sentences) - len(self._sentences[:most])
        return [*lines, f"{indent}... and {left:,} more; --all lists them"] if left else lines

    def cite(self, findings: Sequence[Finding]) -> str:
        return listed([f"({number})" for number in sorted({self._number[one] for one in findings})])


def explanation_text(record: Record, reasons: Sequence[Reason], *, whole: bool = False) -> str:
    blocks = [wrapped(legend.cautions(record))]
    for reason in reasons:
        blocks += _about_claim(record, reason, whole)
    return "\n\n".join("\n".join(block) for block in blocks if block)


def reasoning(argument: Argument, numbered: Numbered, record: Record) -> list[str]:
    supposed, last = argument.supposed, argument.contradicted
    where = "" if supposed.study is None else f"in {supposed.study}, "
    said = [f"Suppose that {where}{statement(supposed)}."]
    for step in argument.deductions:
        deduced = ", or ".join(map(statement, step.one_of))
        said.append(f"Then by {numbered.cite(step.because)}, {deduced}{_no_other_route(step, supposed)}.")
    cited = numbered.cite([last])
    if not argument.path:
        is_route = last.meaning.affirms and last.meaning.about != "edge"
        ending = f"no path is left that could make {cited} true" if is_route else f"{cited} cannot be true"
        return [*said, f"Then {ending}. So the supposition is false."]
    path = " ".join([argument.path[0][0], *(f"{marks} {b}" for _, marks, b in argument.path)])
    x, y, inner = argument.path[0][0], argument.path[-1][2], [b for _, _, b in argument.path[:-1]]
    if not inner and {x, y} == set(supposed.variables) and last.kind in ("separated", "independent"):
        said.append(f"Then no adjustment could make {x} and {y} independent in {last.study}.")
    elif last.kind not in ("separated", "independent"):
        said.append(f"So some directed path, such as {path}, makes {x} a cause of {y}.")
    else:
        measured = next(regime.measured for regime in record.with_contexts().studies if regime.name == last.study)
        unseen = [name for name in inner if name not in measured]
        why = f", which did not measure {listed(unseen)} and so could not adjust for that" if unseen else ""
        adjusted = "" if unseen or last.kind != "separated" else ", whatever is adjusted for"
        said.append(f"So some path, such as {path}, keeps {x} and {y} dependent in {last.study}{why}{adjusted}.")
    return [*said, f"That contradicts {cited}. So the supposition is false."]


def interventions(findings: Sequence[Finding], record: Record) -> list[str]:
    """The hard interventions without which these findings would read wrongly."""
    said = []
    for regime in record.studies:
        named = {
            name for one in findings if one.study == regime.name and one.kind != "separated" for name in one.variables
        }
        named |= {name for one in findings[:GROUPED_FROM] if one.study == regime.name for name in one.variables}
        if targets := sorted(named.intersection(regime.cut)):
            said.append(f"In {regime.name}, the intervention removed every arrow into {listed(targets)}.")
    return said


def strength_text(strength: float, exact: bool = True) -> str:
    """A lower bound is rounded down."""
    return f"{strength:,.1f}" if exact else f"at least {math.floor(strength * 10) / 10:,.1f}"


def _no_other_route(step: Deduction, supposed: Finding) -> str:
    if step.one_of[0].kind == "causes":
        return ""
    if step.needs_supposition and supposed.kind == "not-joined":
        return f": any other route would need an edge between {listed(supposed.variables)}"
    return ": no route through other variables is left"


def _about_claim(record: Record, reason: Reason, whole: bool) -> list[list[str]]:
    head = wrapped([*verdict(record, reason), *_support(record, reason)])
    numbered = Numbered(reason.findings, reason.argument, whole=whole)
    steps = [*(reasoning(reason.argument, numbered, record) if reason.argument else ()), *reason.steps]
    blocks = [head]
    if reason.findings:
        blocks.append([_findings_title(record, reason), *numbered.lines(most=None if whole else 40)])
        blocks[-1] += wrapped(interventions(reason.findings, record), "  ")
    if steps:
        blocks.append(["Why", *wrapped(steps, "  - ")])
    return blocks + _examples(reason, whole)


def _findings_title(record: Record, reason: Reason) -> str:
    count = counted(len(reason.findings), "finding")
    if not is_summary(record):
        return f"It rests on {count}:"
    if reason.withheld:
        return f"{count} would {'force it' if reason.withheld == 'present' else 'rule it out'}:"
    if len(reason.findings) == 1:
        return "One finding settles it:"
    return f"{count} settle it; {'none can be left out' if reason.minimal else 'fewer may do'}:"


def _support(record: Record, reason: Reason) -> list[str]:
    if reason.support is None:
        return []
    if math.isinf(reason.support):
        return ["Support: knowledge alone; no test is needed."]
    meaning = "in units of the weights" if record.loss is not None else "the strength of the weakest finding needed"
    said = f"Support: {strength_text(reason.support, reason.exact_support)} ({meaning}; not a probability)."
    weaker = record.loss is None and any(one.strength < reason.support for one in reason.findings)
    return [f"{said} The list below is not the firmest there is: it uses a weaker finding." if weaker else said]


def _separations_of(name: str, group: Sequence[Finding]) -> str:
    others = sorted({other for one in group for other in one.variables} - {name})
    studies = sorted({str(one.study) for one in group})
    weakest = min(one.strength for one in group)
    return plain_text(
        f"{name} can be made independent of each of {listed(others, most=6)} "
        f"[{counted(len(group), 'test')} in {listed(studies, most=4)}; least strength {weakest:.1f}]."
    )


def _examples(reason: Reason, whole: bool) -> list[list[str]]:
    """Large graphs are shown by the edges in which they differ."""
    graphs = {"with it": reason.with_it, "without it": reason.without_it}
    found = {name: _forward(graph) for name, graph in graphs.items() if graph is not None}
    large = not whole and len(found) == 2 and max(map(len, found.values())) > MOST_EDGES
    shared = set.intersection(*map(set, found.values())) if large else set()
    beside = f", less the {counted(len(shared), 'edge')} that both have" if shared else ""
    if large and max(len(set(edges) - shared) for edges in found.values()) > MOST_EDGES:
        ends = set(reason.claim.variables)
        found = {name: _forward([one for one in graphs[name] or () if ends & {*one[::2]}]) for name in found}
        beside = f", by the edges at {listed(reason.claim.variables)} that the other lacks"
    return [
        [f"An example of a {'fitting ' * (reason.probability is None)}graph {name}{beside}:"]
        + [
            f"  {plain_text(edge)}"
            for edge in [edge for edge in edges if edge not in shared] or ["no others" if shared else "no edges"]
        ]
        for name, edges in found.items()
    ]


def _forward(graph: NamedEdges) -> list[str]:
    return sorted(f"{b} --> {a}" if marks == "<--" else f"{a} {marks} {b}" for a, marks, b in graph)
