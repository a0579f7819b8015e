"""The default method on the families of `simulate`: its claims, probabilities and effects, and its rivals'."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from matplotlib.figure import Figure

import satcausal as sc
from experiments.publish import ROOT, publish, publish_figure, shares
from experiments.real_cases import light_tunnel
from experiments.rivals import em_and_flop, fci_and_vote
from experiments.running import Row, gathered, grid, measured, public, run_parts, skipped_without_data, where
from satcausal.effects.total import total_effect
from satcausal.simulation.comparison import FORECAST, likely_edges, pooled
from satcausal.simulation.families import FAMILIES
from satcausal.simulation.mechanisms import additive_parts, weight_matrix
from satcausal.simulation.metrics import integration_counts
from satcausal.simulation.simulation import Simulation
from satcausal.simulation.truth import Truth, read_truth
from satcausal.studies.loading import load_studies

SEEDS, CUTS = range(5), range(3)
HEADLINE = {"plain": "Sparse", "dense": "Dense"}
WITH_EFFECTS, PAIRS = ("plain", "confounded", "drift"), 40
BINS = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)


def integrated(studies: list[sc.Study]) -> sc.Result:
    return sc.integrate(studies, support=False, jobs=1)


def beside_rivals(result: sc.Result, studies: list[sc.Study], truth: Row) -> Row:
    found = {
        "**satcausal**": list(likely_edges(result.edges)),
        "EM, then FLOP": em_and_flop(studies),
        "FCI in each study, then a vote": fci_and_vote(studies),
    }
    return {"rivals": {method: integration_counts(edges, truth) for method, edges in found.items()}}


def forecasts(result: sc.Result, truth: Truth) -> Iterator[tuple[float, bool]]:
    for edge in result.edges:
        is_true = truth.claims_about(edge.a, edge.b)
        yield from ((edge.probability[claim], is_true[claim]) for claim in FORECAST)


def intervals(result: sc.Result, simulation: Simulation, seed: int, *, standardised: bool) -> Iterator[Row]:
    """For each pair drawn: whether the effect is identified, whether its interval holds the truth, and its width."""
    names, studies = simulation.network.observed, load_studies(simulation.studies)
    parts = additive_parts(simulation.network.mechanisms)
    observed = np.isin(list(parts), names)
    direct = weight_matrix(parts).T[np.ix_(observed, observed)]
    total = np.linalg.inv(np.eye(len(names)) - direct) - np.eye(len(names))
    for kind, pairs in {"Arrows": direct != 0, "Longer paths": (np.abs(total) > 1e-9) & (direct == 0)}.items():
        for a, b in np.random.default_rng(seed).permutation(np.argwhere(pairs))[:PAIRS]:
            (found,) = total_effect(result.record, studies, names[a], names[b]).contrasts
            row = {"kind": kind, "identified": found.identified}
            if found.identified:
                shown = found.standardised if standardised or found.in_deviations else found
                row |= {"holds": shown.low <= total[a, b] <= shown.high, "width": shown.high - shown.low}
            yield row


def one_case(family: str, seed: int) -> Row:
    network = public(f"networks/{family}.json") if FAMILIES[family].published else None
    simulation = sc.simulate(network, family=family, seed=seed)
    result, truth = integrated(simulation.studies), simulation.truth
    claims = list(forecasts(result, read_truth(simulation)))
    row = dict(sc.compare(result, simulation)) | {"complete": result.complete, "claims": claims}
    if family in HEADLINE:
        row |= beside_rivals(result, simulation.studies, truth)
    if family in WITH_EFFECTS:
        row["intervals"] = list(intervals(result, simulation, seed, standardised=FAMILIES[family].units))
    return row


def one_cut(seed: int) -> Row:
    case = light_tunnel(seed)
    return beside_rivals(integrated(case.studies), case.studies, case.truth)


@cache
def by_family() -> dict[str, list[Row]]:
    names = [name for name, family in FAMILIES.items() if not family.published]
    with skipped_without_data("ecoli70"):
        names.append(public("networks/ecoli70.json").stem)
    rows = measured(one_case, grid(family=names, seed=SEEDS))
    return {name: where(rows, family=name) for name in names}


def precision_and_recall(scores: Row, claim: str, digits: int = 3) -> str:
    return shares(scores[f"{claim}_precision"], scores[f"{claim}_recall"], digits=digits)


def families() -> None:
    claims, denials = [], []
    for family, rows in by_family().items():
        scores = pooled(*rows)
        cells = {
            f"{title} {part}s": precision_and_recall(scores, prefix + part)
            for title, prefix in (("Probable", "likely_"), ("Present", ""))
            for part in ("edge", "arrowhead")
        }
        claims.append({"Family": f"`{family}`"} | cells)
        cells = {
            f"{kind.title()} denied: true / false": shares(
                scores[f"{kind}_called_absent"], scores[f"non_{kind}_called_absent"], digits=3
            )
            for kind in ("edges", "causes")
        }
        cells["Calibration gap"] = shares(scores["calibration_gap"], digits=3)
        cells["Complete"] = f"{gathered(rows, 'complete').sum()} of {len(rows)}"
        denials.append({"Family": f"`{family}`"} | cells)
    publish("accuracy.md", "claims", claims)
    publish("accuracy.md", "denials", denials)


def reliability() -> None:
    chances, came_true = np.array([claim for rows in by_family().values() for row in rows for claim in row["claims"]]).T
    figure = Figure(figsize=(4.5, 4.2), layout="constrained")
    axes, bins = figure.subplots(), np.digitize(chances, BINS)
    points = [(chances[bins == one].mean(), came_true[bins == one].mean()) for one in np.unique(bins)]
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.plot(*zip(*points, strict=True), "o-")
    for place, (point, count) in enumerate(zip(points, np.unique_counts(bins).counts, strict=True)):
        axes.annotate(f"{count:,}", point, (6, -10) if place % 2 else (-4, 7), textcoords="offset points", size=8)
    axes.set(xlabel="Probability given", ylabel="Share of those claims that are true")
    publish_figure("reliability.svg", figure)


def effects() -> None:
    table = []
    for family in WITH_EFFECTS:
        for kind in ("Arrows", "Longer paths"):
            asked = where([one for row in by_family()[family] for one in row["intervals"]], kind=kind)
            identified = where(asked, identified=True)
            table.append(
                {
                    "Family": f"`{family}`",
                    "Pairs": f"{kind} ({len(asked)})",
                    "Identified": shares(len(identified) / len(asked)),
                    "Interval holds the truth": shares(gathered(identified, "holds").mean(), digits=3),
                    "Median width": shares(np.median(gathered(identified, "width"))),
                }
            )
    publish("accuracy.md", "coverage", table)


def headline() -> None:
    cases = {title: by_family()[family] for family, title in HEADLINE.items()}
    with skipped_without_data("the light tunnel, and with it the README's table"):
        light_tunnel()
        cases["Light tunnel (real)"] = measured(one_cut, grid(seed=CUTS))
    table = []
    for title, rows in cases.items():
        for method in rows[0]["rivals"]:
            scores = sc.ratios(*(row["rivals"][method] for row in rows))
            cells = {f"{part.title()}s": precision_and_recall(scores, part, 2) for part in ("edge", "arrowhead")}
            table.append({"Case": title, "Method": method} | cells)
            title = ""
    publish("accuracy.md", "headline", table)
    if len(cases) > len(HEADLINE):
        publish(ROOT / "README.md", "headline", table)


if __name__ == "__main__":
    run_parts(families, reliability, effects, headline)
