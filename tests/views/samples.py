"""Records made by hand, so that every status and kind of graph is sure to occur."""

import math
import random
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from satcausal.records.beliefs import probabilities
from satcausal.records.effects import EdgeEffect, StudyEffect
from satcausal.records.findings import Finding
from satcausal.records.posterior import Posterior
from satcausal.records.record import FIELDS, Conflict, Edge, Record, Regime
from satcausal.records.separations import Separations

AWKWARD = (
    "</script><img src=x onerror=alert(1)>",
    "=1+1",
    'say "hi"',
    "back\\slash\\N\\",
    "a&b &foo; &amp;",
    "a b;c,(d)",
    "a_b_c_(d)",
    "node",
    "%x:y",
    "Größe {b}",
    "\x1b[31mred\nline",
)


def edge(a, b, statuses, **rest):
    words = {"P": "present", "?": "possible", "-": "absent", "u": "undecided"}
    return Edge.summarising(a, b, tuple(words[sign] for sign in statuses), **rest)


def summary_record():
    variables = ("age", "smoking", "tar", "cancer", "cough", "diet")
    adjacent = Finding("adjacent", ("smoking", "tar"), "survey", ("age",), 40.0, -2000.0, 900)
    separated = Finding("separated", ("smoking", "tar"), "clinic", ("cough",), 0.5, -1.0, 60)
    collider = Finding("collider", ("age", "tar", "smoking"), "survey", (), 3.0, -0.5, 900)
    strength = np.full((4, 4), np.nan)
    strength[0, 1] = strength[1, 0] = 0.5
    strength[0, 2] = strength[2, 0] = 2.0
    measured = ("smoking", "tar", "cancer", "cough")
    edges = [
        edge(
            "tar",
            "smoking",
            "P-P-",
            together=2,
            inseparable=1,
            support={"status": 32, "a_to_b": 8, "b_to_a": 2, "confounded": 2},
        ),
        edge(
            "tar",
            "cancer",
            "PP-?",
            together=1,
            inseparable=1,
            support={"status": math.inf, "a_to_b": math.inf, "b_to_a": math.inf},
        ),
        edge(
            "cancer",
            "cough",
            "P--P",
            together=1,
            inseparable=1,
            support={"status": 1, "a_to_b": 1, "b_to_a": 1, "confounded": 1},
        ),
        edge("tar", "cough", "????", together=2, inseparable=2),
        edge("diet", "cancer", "????", together=0, inseparable=0),
        edge("age", "diet", "uuuu", together=1, inseparable=1),
    ]
    return Record(
        "combine",
        variables,
        edges,
        complete=False,
        tests=120,
        conflicts=[Conflict(separated, (adjacent,))],
        settings={"alpha": 0.01},
        studies=[
            Regime("survey", ("age", "smoking", "tar", "cough", "diet"), rows=900, test="fisher-z"),
            Regime("clinic", measured, ("smoking",), intervention={"smoking": "hard"}, rows=60),
        ],
        notes=["A column was constant."],
        assumptions=["There are no feedback loops."],
        findings=[adjacent, collider, Finding("does-not-cause", ("cancer", "age", "tar"), source="tiers")],
        separations=[
            Separations("clinic", measured, strength, np.array(-1.0), np.array(60), np.array(1), {(0, 1): (3,)})
        ],
    )


def single_graph(kind, seed, names=tuple("abcdef")):
    """Any marks that the kind allows, with no directed cycle."""
    rng = random.Random(seed)
    allowed = {
        "dag": ["-->"],
        "cpdag": ["-->", "---"],
        "pag": ["-->", "o->", "<-o", "o-o", "<->", "o--", "--o", "---"],
    }[kind]
    pairs = rng.sample(list(combinations(rng.sample(names, len(names)), 2)), len(names) + 3)
    edges = [Edge(a, b, allowed[place % len(allowed)]) for place, (a, b) in enumerate(pairs)]
    return Record(
        "made", names, [Edge(e.b, e.a, "<--") if e.marks == "-->" and rng.random() < 0.5 else e for e in edges], kind
    )


def awkward_record():
    edges = [edge(a, b, "PP--", together=1, inseparable=1) for a, b in pairwise(AWKWARD)]
    found = Finding("adjacent", AWKWARD[:2], AWKWARD[0], AWKWARD[2:], 1.0, -5.0)
    return Record(
        "combine",
        AWKWARD,
        edges,
        studies=[Regime(AWKWARD[0], AWKWARD), Regime(AWKWARD[-1], AWKWARD)],
        findings=[found],
        conflicts=[Conflict(found, (found,), note=AWKWARD[0])],
        notes=list(AWKWARD),
        assumptions=list(AWKWARD),
        settings={AWKWARD[0]: AWKWARD[-1]},
    )


def large_record(size, unmeasured):
    rng = random.Random(0)
    names = tuple(f"gene{number}" for number in range(size))
    near = sorted({(a, min(size - 1, a + rng.randint(1, 30))) for a in range(size - 1) for _ in range(2)})
    far = sorted({tuple(sorted(rng.sample(range(size), 2))) for _ in range(unmeasured)} - set(near))
    edges = [
        edge(
            names[a],
            names[b],
            rng.choice(["PP--", "P?-?", "P???"]),
            together=2,
            inseparable=2,
            support={"status": 2 ** rng.randrange(6)},
        )
        for a, b in near
    ]
    edges += [edge(names[a], names[b], "????", together=0, inseparable=0) for a, b in far]
    findings = [Finding("adjacent", (names[a], names[b]), "all", (), 9.0, -50.0, 500) for a, b in near]
    return Record("combine", names, edges, studies=[Regime("all", names)], findings=findings)


def fitted_record():
    """A hundred sampled graphs. The tiers are age, then smoking and diet, then the rest."""
    names = ("age", "smoking", "tar", "cancer", "cough", "diet")
    graphs = [[(0, "-->", 1), (1, "-->", 2)] for _ in range(100)]
    for place, graph in enumerate(graphs):
        graph += [(2, "-->", 3) if place < 94 else (3, "-->", 2)]
        graph += [(3, "-->", 4) if place % 2 else (3, "<->", 4)] * (place < 96)
        graph += [(5, "-->", 3)] * (place < 40) + [(5, "-->", 4)] * (place < 3)
    largest = np.full((6, 6), 0.08)
    largest[4, 5] = largest[5, 4] = 0.25
    posterior = Posterior(names, *Posterior.tabulate(graphs), largest, 0.1)
    listed = [
        ("age", "smoking", "P?-?", 2),
        ("tar", "smoking", "P-P-", 2),
        ("tar", "cancer", "????", 1),
        ("cancer", "cough", "????", 1),
        ("cancer", "diet", "?-??", 0),
        ("cough", "diet", "?-??", 1),
    ]
    edges = []
    for a, b, statuses, together in listed:
        made = edge(a, b, statuses, together=together, inseparable=together)
        four = tuple(getattr(made, field) for field in FIELDS)
        edges.append(replace(made, probability=probabilities(posterior, a, b, four)))
    record = summary_record()
    tiers = [Finding("does-not-cause", (name, "age"), source="tiers") for name in ("smoking", "diet")]
    tiers += [
        Finding("does-not-cause", (name, "age", "diet", "smoking"), source="tiers")
        for name in ("tar", "cancer", "cough")
    ]
    best = [(names[a], marks, names[b]) for a, marks, b in graphs[51]]
    return replace(
        record, edges=edges, complete=True, posterior=posterior, best=best, findings=[*record.findings[:2], *tiers]
    )


def sized_record():
    record = fitted_record()
    own = StudyEffect("survey", -0.3, -0.36, -0.24), StudyEffect("clinic", -0.5, -0.75, -0.25)
    effects = {
        1: EdgeEffect("negative", -0.32, -0.42, -0.22, own, "smoking", 0.57, -2.0),
        2: EdgeEffect("positive", 0.5, 0.4, 0.6, (StudyEffect("clinic", 0.5, 0.4, 0.6),), "tar"),
    }
    edges = [replace(one, effect=effects.get(place)) for place, one in enumerate(record.edges)]
    return replace(record, edges=edges, example=record.best)
