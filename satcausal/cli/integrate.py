"""The `integrate` command."""

from pathlib import Path

import satcausal
from satcausal.cli.common import (
    Argue,
    Effort,
    Flag,
    MaxDepth,
    Outputs,
    RowsPerCell,
    Test,
    check_outputs,
    deliver,
    given,
    progress_on_stderr,
)


def integrate(
    *studies: Path,
    output: Outputs = None,
    method: str = "combine",
    test: Test = None,
    alpha: float | None = None,
    max_depth: MaxDepth = None,
    min_rows_per_cell: RowsPerCell = None,
    time_limit: float | None = None,
    effort: Effort = 1,
    jobs: int | None = None,
    argue: Argue = None,
    knowledge: Path | None = None,
    ranking: str | None = None,
    support: bool | None = None,
    sizes: bool | None = None,
    cycles: Flag = None,
    sigma: Flag = None,
    no_confounders: Flag = None,
    weights: str | None = None,
    evidence: str | None = None,
    strategy: str | None = None,
    facts: Path | None = None,
    limit: int | None = None,
) -> None:
    """Join several studies into one summary graph.

    Parameters
    ----------
    studies
        A study file, or several tables. For ion, also saved results of fci.
    method
        combine, csat, sat, asp, ion, iod or slpr.
    alpha
        The level of the tests.
    time_limit
        Seconds, after which the answer is partial and marked so.
    jobs
        How many threads fit the graphs and test the studies.
    knowledge
        A TOML file with a knowledge table, added to that of the study file.
    ranking
        combine: pooled (the default), published or published-odds.
    support
        combine: whether to weigh the support of each claim, which takes time.
    sizes
        combine: whether to estimate the size of each edge, which takes time.
    cycles
        sat, asp: allow feedback cycles.
    sigma
        sat, asp: with cycles, use sigma-separation, for nonlinear systems.
    no_confounders
        combine, sat, asp: assume that there are no hidden common causes.
    weights
        asp: log, constant or hard-dependencies.
    evidence
        asp: statements (every test) or findings (those of combine).
    strategy
        asp: how to search for the optimum.
    facts
        asp: a file in which to write the problem for plain clingo.
    limit
        ion, iod: the most graphs to list (100,000).
    """
    options = given(locals(), "studies")
    check_outputs(output, satcausal.Result, studies, knowledge)
    with progress_on_stderr() as progress:
        result = satcausal.integrate(list(studies), progress=progress, **options)
    deliver(result, output, result.notes)
