"""The table of local methods: what each assumes, and how it does on samples of two published networks."""

from functools import cache
from typing import Any

import satcausal as sc
from experiments import local_truth as truth
from experiments.publish import SHARED, publish
from satcausal.batches.runner import run_tasks
from satcausal.learners.local.methods import BLANKETS, NEIGHBOURS, PAIRS, STRUCTURES
from satcausal.simulation.network_files import read_network

SAMPLES = {"alarm": ("alarm.bif", 5000), "ecoli70": ("ecoli70.json", 1000)}
METHODS = {
    "gsmb": ("C", "Margaritis and Thrun 1999"),
    "iamb": ("C", "Tsamardinos, Aliferis and Statnikov 2003"),
    "inter-iamb": ("C", "the same"),
    "fast-iamb": ("C", "Yaramakala and Margaritis 2005"),
    "iamb-fdr": ("C", "Peña 2008"),
    "kiamb": ("C", "Peña, Nilsson, Björkegren and Tegnér 2007"),
    "lrh": ("C", "Liu and Liu 2016 †"),
    "wlcmb": ("C for pairs", "Liu and Liu 2016 †"),
    "hiton-mb": ("F, S", "Aliferis and others 2003, 2010"),
    "mmmb": ("F, S", "Tsamardinos, Aliferis and Statnikov 2003"),
    "pcmb": ("F, S", "Peña and others 2007"),
    "ipcmb": ("F, S", "Fu and Desmarais 2008"),
    "stmb": ("F, S", "Gao and Ji 2016, repaired"),
    "tie-star": ("C", "Statnikov, Lytkin, Lemeire and Aliferis 2013"),
    "hiton-pc": ("F, S", "Aliferis and others 2010"),
    "mmpc": ("F, S", "Tsamardinos, Brown and Aliferis 2006"),
    "pcd-by-pcd": ("F, S", "Yin and others 2008"),
    "cmb": ("F, S", "Gao and Ji 2015"),
    "lcd": ("F, E", "Cooper 1997"),
    "ccc": ("F, E", "Silverstein, Brin, Motwani and Ullman 2000"),
    "lcd-strict": ("F, E", "Mani and Cooper 1999 †"),
    "ccu": ("F", "Silverstein and others 2000"),
    "y-structures": ("F", "Mani and Cooper 2004, by tests"),
    "blcd": ("F", "Mani and Cooper 2004 †"),
    "cd-b": ("F", "Mani, Aliferis and Statnikov 2010 †"),
    "cd-h": ("F", "the same †"),
}


@cache
def case(network: str) -> tuple[dict[str, Any], truth.Arcs]:
    file, rows = SAMPLES[network]
    model = read_network(SHARED / "data/networks" / file)
    sample = model.sample(rows, seed=0)
    return dict(zip(sample.names, sample.values.T, strict=True)), model.arcs


def one_target(data: Any, arcs: truth.Arcs, target: str, method: str) -> tuple[set[str], set[str], int]:
    if method in STRUCTURES:
        found = sc.local_structure(data, target, method)
        return set(map(str, found.edges)), truth.cpdag_edges(arcs, target), found.tests
    if method in NEIGHBOURS:
        found = sc.neighbours(data, target, method)
        return set(found.variables), truth.neighbours(arcs, target), found.tests
    found = sc.blanket(data, target, method) if method in BLANKETS else sc.equivalent_blankets(data, target)
    return set(found.variables), truth.blanket(arcs, target), found.tests


def measure(method: str, network: str) -> dict[str, Any]:
    data, arcs = case(network)
    if method in PAIRS:
        roots = [name for name in data if not truth.parents(arcs, name)]
        found = sc.causal_pairs(data, method, **({"exogenous": roots} if "E" in METHODS[method][0] else {}))
        right = sum((claim.cause in truth.ancestors(arcs, claim.effect)) != claim.denied for claim in found.claims)
        return {"accuracy": f"{right} of {len(found.claims)} true", "tests": found.tests}
    answers = [one_target(data, arcs, target, method) for target in list(data)[::3]]
    right = sum(len(found & true) for found, true, _ in answers)
    claimed, true, tests = (sum(sizes) for sizes in zip(*((len(a), len(b), n) for a, b, n in answers), strict=True))
    return {"accuracy": f"{right / claimed:.2f} / {right / true:.2f}", "tests": round(tests / len(answers))}


def main() -> None:
    table = {
        name: {"Method": f"`{name}`", "Assumes": needs, "Source": source} for name, (needs, source) in METHODS.items()
    }
    for row in run_tasks(measure, [{"method": method, "network": name} for method in METHODS for name in SAMPLES]):
        if "error" in row:
            raise SystemExit(row)
        table[row["method"]] |= {row["network"]: row["accuracy"], f"Tests, {row['network']}": f"{row['tests']:,}"}
    publish("local.md", "methods", list(table.values()))


if __name__ == "__main__":
    main()
