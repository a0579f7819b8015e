"""How to read a record of each kind: the words that the terminal, the drawing and the report share."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import counted, listed
from satcausal.records.posterior import LIKELY, SURE, Posterior
from satcausal.records.record import Conflict, Edge, GraphKind, Record
from satcausal.views.edge_filter import SHOWN, forward, group_of, has_statuses, is_filtered, is_summary, is_undersold
from satcausal.views.probable import UNLIKELY, believed
from satcausal.views.sentences import p_value


class Reading(NamedTuple):
    """`edges` says what each edge means, read forward; `ends` what an arrowhead, a tail and a circle mean."""

    name: str
    edges: dict[str, str]
    ends: dict[str, str]


_DIRECT = Reading(
    "summary of causal graphs",
    {
        "-->": "{a} is a direct cause of {b}, and they share no hidden cause",
        "o->": "{a} is a direct cause of {b}, or a hidden cause drives both, or both hold",
        "<->": "a hidden cause drives both {a} and {b}; neither is a direct cause of the other",
        "o-o": "{a} and {b} are linked; either may cause the other, or a hidden cause may drive both",
    },
    {
        ">": "this end is not a direct cause of the other",
        "-": "this end is the direct cause, with no hidden common cause",
        "o": "left open",
    },
)
_ANCESTRAL = Reading(
    "partial ancestral graph (PAG)",
    {
        "-->": "{a} causes {b}, perhaps not directly, and perhaps beside a hidden common cause",
        "o->": "{b} does not cause {a}; {a} causes {b}, or a hidden cause drives both, or both hold",
        "<->": "neither of {a} and {b} causes the other; a hidden cause links them",
        "o-o": "{a} and {b} are inseparable; either may cause the other, or a hidden cause may link them",
        "o--": "{b} causes {a}, or affects which rows were selected",
        "---": "{a} and {b} both affect which rows were selected",
    },
    {
        ">": "this end does not cause the other",
        "-": "this end causes the other, perhaps not directly",
        "o": "left open",
    },
)
_PATTERN = Reading(
    "equivalence class of DAGs (CPDAG)",
    {
        "-->": "{a} is a direct cause of {b}",
        "---": "one of {a} and {b} is a direct cause of the other; which is open",
        "<->": "{a} and {b} are linked, and the tests disagree on the direction",
    },
    {">": "the effect", "-": "the direct cause; at both ends, the direction is open"},
)
READINGS: dict[GraphKind, Reading] = {
    "summary": _DIRECT,
    "mag-summary": _ANCESTRAL._replace(name="summary of ancestral graphs (MAGs)"),
    "pag": _ANCESTRAL,
    "cpdag": _PATTERN,
    "dag": _PATTERN._replace(name="directed acyclic graph (DAG)", ends={">": "the effect", "-": "the direct cause"}),
}
_SUMMARY_TITLES = {
    "present": ("Present", "in every graph that fits the findings kept"),
    "possible": ("Possible", "in some of the graphs that fit, but not in all"),
    "unmeasured": ("Never measured together", "possible, as nothing rules an edge out"),
    "undecided": ("Undecided", "not settled with the effort or time given; may be present, possible or absent"),
}
_FITTED_TITLES = {
    "present": ("Proved", f"the findings kept force the edge, and its probability is {SURE} or more"),
    "probable": ("Probable", f"an edge has a probability of {LIKELY} or more"),
    "uncertain": ("Uncertain", f"an edge has a probability from {UNLIKELY} to {LIKELY}"),
    "unexcluded": ("Not ruled out", "an edge is improbable, but the data are too few to exclude one"),
}
_SINGLE_GRAPH_TITLES = {
    "present": ("Present", "in the graph that was learned"),
    "possible": ("Possible", "the tests cannot tell whether it is there"),
    "undecided": ("Undecided", "too few rows or too little time to settle it"),
}


def group_titles(record: Record) -> dict[str, tuple[str, str]]:
    """For each group of edges, its name and what it means."""
    if record.posterior:
        return _FITTED_TITLES
    if not is_summary(record):
        return _SUMMARY_TITLES | _SINGLE_GRAPH_TITLES
    if record.none_fits:
        return _SUMMARY_TITLES | {"undecided": ("Undecided", "with no fitting graph, nothing follows")}
    if record.capabilities.basis == "rules":
        return _SUMMARY_TITLES | {"possible": ("Possible", "not ruled out")}
    return _SUMMARY_TITLES


def headline(record: Record) -> str:
    studies = f" from {counted(len(record.studies), 'study', 'studies')}" if record.studies else ""
    work = f"; {counted(record.tests, 'test')}, {record.seconds:,.1f} s" if record.tests else ""
    name = READINGS[record.graph].name
    return plain_text(
        f"{name[0].upper()}{name[1:]} on {counted(len(record.variables), 'variable')}{studies} ({record.method}{work})"
    )


def tests_sentence(record: Record) -> str:
    """Which test each study got, since "auto" may pick differently for each."""
    studies = defaultdict(list)
    for study in record.studies:
        if study.test:
            studies[study.test].append(study.name)
    if not studies:
        return ""
    if len(studies) == 1:
        used = next(iter(studies))
    else:
        used = "; ".join(f"{test} in {listed(names, most=3)}" for test, names in studies.items())
    picked = ", picked from the columns" if record.settings.get("test") == "auto" else ""
    return plain_text(f"Test{picked}: {used}.")


def overview(record: Record) -> str:
    """The counts, in one short line."""
    statuses = Counter(edge.status for edge in record.edges)
    edges = [f"{statuses[status]:,} {status}" for status in SHOWN if statuses[status]] if has_statuses(record) else []
    parts = [counted(len(record.variables), "variable"), counted(len(record.edges), "edge")]
    parts[-1] += f" ({', '.join(edges)})" if edges else ""
    if record.posterior:
        groups = Counter(map(group_of, record.edges))
        probable = counted(groups["present"] + groups["probable"], "probable edge")
        parts[-1] = f"{probable} ({groups['present']:,} proved), {groups['uncertain']:,} uncertain"
    parts += [
        counted(len(things), noun)
        for noun, things in (("conflict", record.conflicts), ("note", record.notes))
        if things
    ]
    parts += ["incomplete"] * (not record.complete) + ["filtered"] * is_filtered(record)
    return plain_text(f"{record.method}: {', '.join(parts)}")


def cautions(record: Record) -> list[str]:
    """What must be known before any edge is believed."""
    said = []
    if record.none_fits:
        said.append("NO GRAPH FITS: the findings contradict each other.")
    elif not record.complete:
        doubt = (
            "What is undecided may go either way" if is_summary(record) else "Further tests may change edges and marks"
        )
        remedy = " Raise effort, or time_limit if it was set." if is_summary(record) else ""
        said.append(f"INCOMPLETE: the run stopped before everything was settled. {doubt}.{remedy}")
    if is_filtered(record):
        said.append(f"FILTERED: {'; '.join(record.filter)}. A pair that is not shown may still be joined.")
    if record.member and record.best is not None:
        said.append("BEST GRAPH: others may fit nearly or just as well. See the probabilities of its edges.")
    elif record.member:
        said.append("ONE EXAMPLE: other graphs may fit as well. What the result left open was chosen arbitrarily.")
    return [plain_text(line) for line in said]


def absent_sentence(record: Record) -> str:
    """About the pairs that are left out; empty if there are none, or if they need not be absent."""
    pairs = math.comb(len(record.variables), 2) - len({frozenset((edge.a, edge.b)) for edge in record.edges})
    one_target = record.experimented and record.experimented.roles is not None
    if not pairs or record.filter or record.member or one_target:
        return ""
    if record.derivation.missing_edges == "apparent":
        return f"Apparently absent, but not confirmed: {counted(pairs, 'pair')}."
    if record.posterior:
        return _ruled_out(record, record.posterior, pairs)
    if is_summary(record):
        return f"Absent: {counted(pairs, 'pair has', 'pairs have')} no edge in any graph that fits."
    return f"Absent: no edge was found for {counted(pairs, 'pair')}. A weak effect may have been missed."


def _ruled_out(record: Record, posterior: Posterior, pairs: int) -> str:
    largest = posterior.largest.copy()
    for edge in record.edges:
        a, b = posterior.node[edge.a], posterior.node[edge.b]
        largest[a, b] = largest[b, a] = np.inf
    bounds = largest[np.triu(largest <= posterior.negligible, 1)]
    said = [f"Absent: {counted(pairs, 'pair')}."]
    if len(bounds):
        some = "The" if len(bounds) == pairs else f"For {len(bounds):,}, the"
        said.append(f"{some} data rule out {effect_beyond(bounds.max())}.")
    if len(bounds) < pairs:
        said.append(f"{f'For {pairs - len(bounds):,}, the' if len(bounds) else 'The'} knowledge rules out an edge.")
    return " ".join([*said, "One of such a pair may still cause the other, through further variables."])


def effect_beyond(bound: float) -> str:
    return f"a direct link with a partial correlation above {bound:g}" if bound else "any direct link"


def unexcluded_sentence(record: Record) -> str:
    if not (edges := [edge for edge in record.edges if group_of(edge) == "unexcluded"]):
        return ""
    unmeasured = sum(edge.together == 0 for edge in edges)
    never = f" ({unmeasured:,} never measured together)" if unmeasured else ""
    title, gloss = _FITTED_TITLES["unexcluded"]
    return f"{title}: {counted(len(edges), 'pair')}{never}, for which {gloss}."


def probability_sentence(record: Record) -> str:
    if not record.posterior:
        return ""
    return (
        f"A probability is the share of {len(record.posterior.has):,} graphs, sampled by how well they fit all the "
        "studies, in which a claim holds. It is about whether a link is there, not how strong it is, and it takes the "
        f"assumptions for granted. An arrowhead or a tail is shown where it has a probability of {LIKELY} or more."
    )


def further_results(record: Record) -> list[str]:
    """What only some methods find."""
    said = []
    if record.loss is not None:
        said.append(
            f"Loss: {record.loss:,.10g}, the total weight of the statements that the best graphs found contradict."
        )
    if record.graphs:
        said.append(f"The result lists {counted(len(record.graphs), 'fitting graph')}.")
    if record.hidden:
        said.append(f"Hidden, not measured: {listed(record.hidden, most=10)}.")
    for study, names in record.targets.items():
        said.append(f"Estimated targets of {study}: {listed(names, most=10) or 'none'}.")
    return [plain_text(line) for line in said]


def wording(edge: Edge, kind: GraphKind) -> str:
    """What a `forward` edge says, with {a} and {b} for its ends."""
    usual = READINGS[kind].edges.get(edge.marks) or _ANCESTRAL.edges[edge.marks]
    if kind != "summary" or not is_undersold(edge):
        return usual
    claims = {
        "{a} is a direct cause of {b}": edge.a_to_b,
        "{b} is a direct cause of {a}": edge.b_to_a,
        "a hidden cause drives both {a} and {b}": edge.confounded,
    }
    certain = listed([claim for claim, status in claims.items() if status == "present"])
    further = listed([claim for claim, status in claims.items() if status in ("possible", "undecided")], "or")
    return f"{certain}; perhaps also {further}" if further else certain


def meaning(edge: Edge, kind: GraphKind) -> str:
    edge = forward(edge)
    return plain_text(wording(edge, kind).format(a=edge.a, b=edge.b))


def edge_legend(record: Record) -> list[tuple[str, str]]:
    """The marks that occur, each with its meaning for A and B."""
    used = {forward(Edge("A", "B", marks)).marks for marks in {believed(edge).marks for edge in record.edges}}
    return [(marks, meaning(Edge("A", "B", marks), record.graph)) for marks in _ANCESTRAL.edges if marks in used]


def support_text(value: float, record: Record) -> str:
    if math.isinf(value):
        return "knowledge"
    # Ranked findings give support in steps, and the top step has no upper end.
    return f"{value:g}+" if record.capabilities.basis == "ranked-findings" else f"{round(value, 2):g}"


def support_sentence(record: Record) -> str:
    if not any(edge.support for edge in record.edges):
        return ""
    if record.loss is not None:
        return (
            "Support says how firmly the statements force a claim, in units of their weights. It is not a probability."
        )
    steps = ' "5+" means 5 or more.' if record.capabilities.basis == "ranked-findings" else ""
    return f"Support is the strength of the weakest finding that a claim needs. It is not a probability.{steps}"


def backing(edge: Edge) -> str:
    """What the studies saw of the pair itself."""
    if edge.together == 0:
        return "never measured together"
    if edge.together and edge.inseparable is not None:
        return f"inseparable in {edge.inseparable} of {counted(edge.together, 'study', 'studies')}"
    if edge.log_p is None:
        return ""
    return plain_text(f"weakest test p = {p_value(edge.log_p)}{f' given {listed(edge.given)}' if edge.given else ''}")


def inseparable_sentence(record: Record) -> str:
    if not any(edge.together and edge.inseparable is not None for edge in record.edges):
        return ""
    return (
        '"Inseparable in 2 of 3 studies": 3 measured the pair, and in 2 it stayed dependent whatever was adjusted for. '
        "A route through other variables can explain that without an edge."
    )


def conflicts_by_study(conflicts: list[Conflict]) -> list[tuple[str, int]]:
    """The study that lost most comes first."""
    return Counter(conflict.finding.study or "knowledge" for conflict in conflicts).most_common()


def conflicts_hint(record: Record) -> str:
    unexplained = is_summary(record) and any(not conflict.against for conflict in record.conflicts)
    return "`satcausal conflicts` on the saved result says what each clashes with." if unexplained else ""


def conflicts_title(record: Record) -> str:
    count = len(record.conflicts)
    if not is_summary(record):
        return f"{counted(count, 'clash', 'clashes')} among the tests"
    if record.loss is not None:
        return f"{counted(count, 'statement')} that a best graph contradicts"
    return f"{counted(count, 'finding')} that could not be kept beside the others"
