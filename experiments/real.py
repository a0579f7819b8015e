"""The default method on six real cases, and the README's picture."""

from functools import cache

import satcausal as sc
from experiments.publish import FIGURES, publish, shares
from experiments.real_cases import CASES
from experiments.running import Row, run_parts
from satcausal.records.posterior import LIKELY
from satcausal.records.record import FIELDS
from satcausal.simulation.comparison import likely_edges
from satcausal.simulation.metrics import integration_counts
from satcausal.views.sizes import interval_text


@cache
def result_of(name: str) -> sc.Result:
    return CASES[name]().integrated()


def summary(name: str) -> Row:
    case, result = CASES[name](), result_of(name)
    known = [(cause, outcome) for cause, outcomes in case.effects.items() for outcome in outcomes]
    likely = list(likely_edges(result.edges))
    row = {
        "Case": name,
        "Known effects": len(known),
        "Probable": sum(result.probability(*pair, about="causes") >= LIKELY for pair in known),
        "Called absent": sum(result.causes(*pair) == "absent" for pair in known),
        "Probable edges": len(likely),
    }
    if case.truth:
        counts = integration_counts(likely, case.truth)
        for part in ("edges", "arrowheads"):
            row[f"{part.title()} right"] = f"{counts[f'right_{part}']} of {counts[f'claimed_{part}']}"
    return row


def cases() -> None:
    publish("real.md", "real", list(map(summary, CASES)))


def nhanes() -> None:
    result_of("NHANES").filter(min_probability=LIKELY).save(FIGURES / "nhanes.svg")


def lalonde() -> None:
    studies = CASES["LaLonde"]().studies
    found, trial = (
        sc.effect(studies, "treat", "re78", result=result_of("LaLonde")),
        sc.effect(studies[:1], "treat", "re78"),
    )
    rows = [
        {"Studies": title, "Dollars a year": interval_text(one.estimate, one.low, one.high), "Method": one.method}
        for title, one in (("The trial alone", trial), ("With the two surveys", found))
    ]
    publish("real.md", "lalonde", rows)


def sachs() -> None:
    result, arcs = result_of("Sachs"), CASES["Sachs"]().truth["directed"]
    rows = [
        {
            "Pair": f"{edge.a}, {edge.b}",
            "Status": edge.status,
            "Edge / forward / back": shares(*(edge.probability[field] for field in FIELDS[:3])),
            "Consensus": ", ".join(" → ".join(arc) for arc in arcs if {*arc} == {edge.a, edge.b}),
        }
        for edge in result.edges
        if edge.probability["status"] >= 0.5
    ]
    publish("real.md", "sachs", rows)
    result.save(FIGURES / "sachs.svg")


if __name__ == "__main__":
    run_parts(cases, nhanes, lalonde, sachs)
