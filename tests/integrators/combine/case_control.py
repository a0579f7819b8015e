"""A case-control sample of a known system."""

import numpy as np

import satcausal as sc

ARCS = [("smoking", "disease"), ("gene", "disease"), ("smoking", "cough"), ("disease", "marker")]


def people(rng: np.random.Generator, rows: int) -> dict[str, np.ndarray]:
    smoking, gene, cough, marker = rng.normal(size=(4, rows))
    disease = 1.5 * (smoking + gene) + rng.logistic(size=rows) > 4.5
    return {"smoking": smoking, "gene": gene, "cough": smoking + cough, "disease": disease, "marker": disease + marker}


def studies(seed: int, *, declared: bool = True, survey: bool = False) -> list[sc.Study]:
    """A thousand cases and as many controls, perhaps beside a survey that lacks the gene."""
    rng = np.random.default_rng(seed)
    everyone = people(rng, 30_000)
    chosen = rng.permutation(np.concatenate([np.flatnonzero(everyone["disease"] == ill)[:1000] for ill in (0, 1)]))
    sample = {name: values[chosen] for name, values in everyone.items()}
    found = [sc.Study(sample, name="hospital", selected_on=["disease"] if declared else None)]
    return found + [sc.Study(people(rng, 2000), name="survey", drop=["gene"])] * survey


def present(result: sc.Result) -> tuple[int, int]:
    """The true edges, and the false."""
    pairs = {frozenset((edge.a, edge.b)) for edge in result.edges if edge.status == "present"}
    return len(true := pairs & set(map(frozenset, ARCS))), len(pairs - true)
