"""Why a claim holds, in words."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import counted, listed
from satcausal.records.explanation import Argument, Deduction, Reason
from satcausal.records.findings import BY_DESIGN, Finding
from satcausal.records.record import Record
from satcausal.views import legend
from satcausal.views.edge_filter import is_summary
from satcausal.views.grounds import example_blocks, forward_edges, ground_blocks
from satcausal.views.sentences import gist, sentence, shared_sentence, statement
from satcausal.views.text import paragraphs, wrapped
from satcausal.views.verdicts import verdict

GROUPED_FROM = 4
"""This many separations of one variable become one sentence."""
MOST_SINGLES, MOST_GROUPS, MOST_IN_EXAMPLE = 5, 3, 8
_UNCAUSED = "By design, nothing causes the interventions, and they share no hidden cause."


class Numbered:
    """Findings as a numbered list. Those that the argument cites come first, then those nearest to its supposition.

    Unless `whole`, routine ones, such as the many separations of one variable, come last and share a number.
    """

    def __init__(
        self, record: Record, findings: Sequence[Finding], argument: Argument | None = None, *, whole: bool = False
    ) -> None:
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
        cited = alone.union(*(step.because for step in argument.deductions)) if argument else alone
        ends = set(argument.supposed.variables if argument else ())
        singles = [one for one in findings if one not in in_groups]
        if len(singles) > MOST_SINGLES:
            singles.sort(key=lambda one: (one not in cited, one.kind == "separated", -len(ends & {*one.variables})))
        else:
            singles.sort(key=lambda one: one.kind == "separated")
        self._record, self._singles, self._shared, self._cited = record, singles, shared, cited
        entries = [*([one] for one in singles), *(group for _, group in shared)]
        self._number = {one: number for number, group in enumerate(entries, 1) for one in group}
        self.routine = len(in_groups)

    def __len__(self) -> int:
        return len(self._singles) + len(self._shared)

    def sentences(self) -> list[str]:
        also_in = _other_studies(self._record)
        return [*(shared_sentence(one, also_in(one)) for one in self._singles), *(words for words, _ in self._shared)]

    def lines(self, indent: str = "  ", *, whole: bool = False) -> list[str]:
        """A long list is cut short, but never before an entry that the argument cites."""
        sentences, lines = self.sentences(), []
        singles = [[one] for one in self._singles]
        parts = (singles, MOST_SINGLES, 0), ([group for _, group in self._shared], MOST_GROUPS, len(singles))
        for entries, most, before in parts:
            needed = max((place for place, group in enumerate(entries, 1) if self._cited & {*group}), default=0)
            count = len(entries) if whole or len(entries) <= most + 2 else max(most, needed)
            for place in range(before, before + count):
                lines += wrapped([sentences[place]], f"{indent}({place + 1}) ")
            if count < len(entries):
                lines.append(f"{indent}... and {len(entries) - count:,} more such; --all lists them")
        return lines

    def cite(self, findings: Sequence[Finding]) -> str:
        return listed([f"({number})" for number in sorted({self._number[one] for one in findings})])


def _other_studies(record: Record) -> Callable[[Finding], list[str]]:
    """For a finding, the other studies that made the same and kept it."""
    dropped, alike = record.dropped, defaultdict(list)
    for finding in record.findings:
        alike[gist(finding)].append(finding)

    def others(finding: Finding) -> list[str]:
        found = alike[gist(finding)]
        if finding.kind == "separated":
            tested = (study.find(*finding.variables) for study in record.separations)
            found = [one for one in tested if one and {*one.given} == {*finding.given}]
        return [one.study for one in found if one.study and one.study != finding.study and one not in dropped]

    return others


def explanation_text(record: Record, reasons: Sequence[Reason], *, whole: bool = False) -> str:
    blocks = [wrapped(legend.cautions(record))]
    for reason in reasons:
        blocks += _about_claim(record, reason, whole)
    return paragraphs(blocks)


def steps_of(reason: Reason, numbered: Numbered, record: Record) -> list[str]:
    return [*(reasoning(reason.argument, numbered, record) if reason.argument else ()), *reason.steps]


def reasoning(argument: Argument, numbered: Numbered, record: Record) -> list[str]:
    supposed, last = argument.supposed, argument.contradicted
    where = "" if supposed.study is None else f"in {supposed.study}, "
    said = [f"Suppose that {where}{statement(supposed)}."]
    for step in argument.deductions:
        deduced = ", or ".join(map(statement, step.one_of))
        said.append(f"Then by {numbered.cite(step.because)}, {deduced}{_no_other_route(step, supposed)}.")
    cited = numbered.cite([last])
    given = "Then" if len(numbered) == 1 else "With the other findings,"
    if not argument.path:
        is_route = last.meaning.affirms and last.meaning.about != "edge"
        ending = f"no path is left that could make {cited} true" if is_route else f"{cited} cannot be true"
        return [*said, f"{given} {ending}. So the supposition is false."]
    said.append(f"{given} {_denial(last, record)}.")
    if len(numbered) > 1 or len(argument.path) > 1:
        said.append(_illustration(argument, record))
    return [*said, f"That contradicts {cited}. So the supposition is false."]


def _denial(finding: Finding, record: Record) -> str:
    """Just what is proved, which is less than any one example shows."""
    x, y = finding.variables[0], finding.variables[-1]
    if finding.kind == "separated":
        return f"no adjustment could make {x} and {y} independent in {finding.study}"
    where = "" if finding.study is None else f" in {finding.study}"
    if finding.kind == "collider":
        held = [name for at in record.studies if at.name == finding.study for name in (*at.fixed, *at.constant)]
        return f"{finding.variables[1]} causes {listed([x, y, *held], 'or')}{where}"
    return statement(finding.denied()) + where


def _illustration(argument: Argument, record: Record) -> str:
    last, steps = argument.contradicted, argument.path
    path = " ".join([steps[0][0], *(f"{marks} {b}" for _, marks, b in steps)])
    on_path = set(forward_edges(list(steps)))
    beside = [edge for edge in forward_edges(list(argument.example)) if edge not in on_path]
    graph = f", in a graph that also has {listed(beside, most=MOST_IN_EXAMPLE)}" if beside else ""
    unseen = []
    if last.kind in ("separated", "independent"):
        measured = next(regime.measured for regime in record.with_contexts().studies if regime.name == last.study)
        unseen = [name for _, _, name in steps[:-1] if name not in measured]
    why = (
        f" The study {last.study} did not measure {listed(unseen)}, and so could not adjust for that." if unseen else ""
    )
    return f"One way is the path {path}{graph}.{why}"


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
    numbered = Numbered(record, reason.findings, reason.argument, whole=whole)
    steps = steps_of(reason, numbered, record)
    blocks = [head]
    if reason.findings:
        blocks.append([*wrapped(_findings_title(record, reason, numbered)), *numbered.lines(whole=whole)])
        blocks[-1] += wrapped(interventions(reason.findings, record), "  ")
    if steps:
        blocks.append(["Why", *wrapped(steps, "  - ")])
    return blocks + ground_blocks(record, reason, whole) + example_blocks(record, reason, whole)


def _findings_title(record: Record, reason: Reason, numbered: Numbered) -> str:
    count, main = counted(len(reason.findings), "finding"), len(reason.findings) - numbered.routine
    if main and numbered.routine >= GROUPED_FROM:
        count = f"{counted(main, 'finding')}, with {numbered.routine:,} more that only close other routes,"
    if not is_summary(record):
        return f"It rests on {count.rstrip(',')}:"
    if reason.withheld:
        return f"{count} would {'force it' if reason.withheld == 'present' else 'rule it out'}:"
    if len(reason.findings) == 1:
        return "One finding settles it:"
    verb = "settles" if count.startswith("1 ") else "settle"
    return f"{count} {verb} it; {'none can be left out' if reason.minimal else 'fewer may do'}:"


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
