"""The nine standard conditions of Sachs et al. (2005), against three versions of the consensus network."""

import csv
from collections import Counter
from pathlib import Path

import satcausal as sc
from experiments.publish import DOCS, SHARED, publish
from satcausal.records.record import FIELDS
from satcausal.simulation.comparison import likely_edges
from satcausal.simulation.metrics import integration_counts

FOLDER = SHARED / "data" / "sachs"
VERSIONS = {"cmu_20": "20 edges", "jci_19": "19 edges", "bnlearn_17": "17 edges"}
KINDS = {"activity": "activity", "abundance": "soft"}


def read(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((FOLDER / name).read_text(encoding="utf-8").splitlines()))


def studies() -> list[sc.Study]:
    """A condition whose stimulation differs from the first's has unknown targets, besides that of its reagent."""
    conditions = [row for row in read("conditions.csv") if row["standard"] == "1"]
    first, names = conditions[0], [Path(row["file"]).stem[3:] for row in conditions]
    return [
        sc.Study(
            FOLDER / row["file"],
            name=name,
            transform="log",
            intervention={row["target"]: KINDS[row["acts_on"]]} if row["target"] else None,
            unknown_target=any(row[key] != first[key] for key in ("cd3_cd28", "icam2")),
            baseline=None if row is first else names[0],
        )
        for row, name in zip(conditions, names, strict=True)
    ]


def main() -> None:
    declared = studies()
    result = sc.integrate(declared)
    results = {
        "FCI, first condition": sc.learn(declared[0], method="fci"),
        "combine, present": result,
    }
    claims = {method: found.edges for method, found in results.items()}
    claims["combine, likely"] = list(likely_edges(result.edges))
    consensus = read("consensus_versions.csv")
    arcs = {key: [(row["from"], row["to"]) for row in consensus if row[key] == "1"] for key in VERSIONS}
    scores = []
    for key, title in VERSIONS.items():
        for method, found in claims.items():
            counts = integration_counts(found, {"directed": arcs[key], "confounded": []})
            row = {"Consensus": title, "Method": method}
            for part in ("edges", "arrowheads"):
                right, claimed, true = (counts[f"{kind}_{part}"] for kind in ("right", "claimed", "true"))
                row |= {f"{part.title()} right": f"{right} of {claimed}", f"Recall of {part}": f"{right / true:.2f}"}
            scores.append(row)
    publish("sachs.md", "scores", scores)
    votes = Counter(arc for version in arcs.values() for arc in version)
    edges = [
        {
            "Pair": f"{edge.a}, {edge.b}",
            "Status": edge.status,
            "Edge / forward / back": " / ".join(f"{edge.probability[field]:.2f}" for field in FIELDS[:3]),
            "Inseparable in": f"{edge.inseparable} of {edge.together}",
            "Consensus (versions)": ", ".join(
                f"{a} → {b} ({votes[a, b]})" for a, b in ((edge.a, edge.b), (edge.b, edge.a)) if votes[a, b]
            ),
        }
        for edge in result.edges
        if edge.probability["status"] >= 0.5
    ]
    publish("sachs.md", "edges", edges)
    dropped = {conflict.finding for conflict in result.conflicts}
    comparisons = []
    for context in result.record.contexts:
        own = [finding for finding in result.record.findings if finding.study == context.regime.name]
        comparisons.append(
            {
                "Condition": context.study,
                "Shifts that no set explains": ", ".join(
                    sorted(one.variables[1] for one in own if one.kind == "adjacent")
                ),
                "Findings dropped": f"{len(dropped.intersection(own))} of {len(own)}",
            }
        )
    publish("sachs.md", "shifts", comparisons)
    result.save(DOCS / "figures" / "sachs.svg")


if __name__ == "__main__":
    main()
