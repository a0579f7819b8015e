"""Every learner on samples from four published networks."""

import time
from graphlib import TopologicalSorter
from statistics import mean
from typing import Any

import satcausal as sc
from experiments.publish import SHARED, publish
from satcausal.batches.runner import run_tasks
from satcausal.simulation.metrics import graph_counts, score
from satcausal.simulation.network_files import read_network

NETWORKS = ("child.bif", "alarm.bif", "ecoli70.json", "magic-niab.json")
ROWS, SAMPLES = 2000, 2
HIDDEN = "Hidden causes allowed"
ADJACENCY = "Only adjacency-faithfulness"
LEARNERS = {
    "sgs": ("", "CPDAG", "Spirtes, Glymour and Scheines 1993"),
    "pc": ("", "CPDAG", "Spirtes and Glymour 1991"),
    "pc-stable": ("", "CPDAG", "Colombo and Maathuis 2014; in parallel, Le et al. 2015"),
    "cpc": (ADJACENCY, "CPDAG", "Ramsey, Zhang and Spirtes 2006"),
    "mpc": ("", "CPDAG", "Colombo and Maathuis 2014"),
    "cpc-stable": (ADJACENCY, "CPDAG", "Colombo and Maathuis 2014"),
    "mpc-stable": ("", "CPDAG", "Colombo and Maathuis 2014"),
    "vcsgs": ("Only triangle-faithfulness", "CPDAG", "Spirtes and Zhang 2014 †"),
    "acpc": ("Only triangle-faithfulness", "CPDAG", "Lemeire et al. 2012 †"),
    "pc-fdr": ("", "CPDAG", "Li and Wang 2009 †"),
    "tpda": ("Monotone faithfulness", "CPDAG", "Cheng et al. 2002 †"),
    "tpda-ii": ("A known order", "DAG", "Cheng et al. 2002 †"),
    "gsbn": ("", "CPDAG", "Margaritis and Thrun 1999 †"),
    "tc": ("Linear Gaussian", "CPDAG", "Pellet and Elisseeff 2008 †"),
    "tc-bw": ("Linear Gaussian", "CPDAG", "Pellet and Elisseeff 2008 †"),
    "rai": ("", "CPDAG", "Yehezkel and Lerner 2009"),
    "decomposition": ("", "CPDAG", "Geng, Wang and Zhao 2005 †"),
    "dsep-tree": ("", "CPDAG", "Xie, Geng and Zhao 2006 †"),
    "recursive": ("", "CPDAG", "Xie and Geng 2008 †"),
    "ic-star": (HIDDEN, "Part of a PAG", "Verma and Pearl; Pearl 2000"),
    "fci": (HIDDEN, "PAG", "Spirtes, Meek and Richardson 1995; Zhang 2008"),
    "rfci": (HIDDEN, "PAG, perhaps with more edges", "Colombo et al. 2012"),
    "mbcs-star": (HIDDEN, "PAG", "Pellet and Elisseeff 2008 (NIPS) †"),
}


def measure(method: str, file: str, seed: int) -> dict[str, Any]:
    network = read_network(SHARED / "data/networks" / file)
    sample, options = network.sample(ROWS, seed), {}
    if method == "tpda-ii":
        parents = {name: [a for a, b in network.arcs if b == name] for name in sample.names}
        options["order"] = list(TopologicalSorter(parents).static_order())
    started = time.process_time()
    record = sc.learn(sample, method, **options).record
    spent = time.process_time() - started
    counts = (
        graph_counts(record.edges, [(a, "-->", b) for a, b in network.arcs])
        if options
        else score(record, network.truth)
    )
    return {"shd": counts["shd"], "tests": record.tests, "cpu": spent}


def cell(rows: list[dict[str, Any]]) -> str:
    if not rows:
        return "not for discrete data"
    shd, tests, cpu = (mean(row[key] for row in rows) for key in ("shd", "tests", "cpu"))
    return f"{shd:.0f} / {tests:,.0f} / {cpu:.2f}"


def main() -> None:
    pairs = [
        (method, file)
        for method in LEARNERS
        for file in NETWORKS
        if not (method.startswith("tc") and file.endswith(".bif"))
    ]
    rows = run_tasks(
        measure, [{"method": m, "file": file, "seed": seed} for m, file in pairs for seed in range(SAMPLES)]
    )
    titles = {
        file: f"{file.split('.')[0]} ({len(read_network(SHARED / 'data/networks' / file).arcs)} arcs)"
        for file in NETWORKS
    }
    table = [
        {"Method": f"`{method}`", "Assumptions": assumes, "Output": output, "Source": source}
        | {
            titles[file]: cell([row for row in rows if (row["method"], row["file"]) == (method, file)])
            for file in NETWORKS
        }
        for method, (assumes, output, source) in LEARNERS.items()
    ]
    publish("learners.md", "learners", table)


if __name__ == "__main__":
    main()
