"""The `learn` command."""

from pathlib import Path

import satcausal
from satcausal.cli.common import Flag, Names, Outputs, check_outputs, deliver, given, progress_on_stderr


def learn(
    data: Path,
    /,
    *,
    output: Outputs = None,
    method: str = "pc-stable",
    test: str | None = None,
    alpha: float | None = None,
    max_depth: str | None = None,
    min_rows_per_cell: float | None = None,
    knowledge: Path | None = None,
    time_limit: float | None = None,
    jobs: int | None = None,
    argue: Flag = None,
    colliders: str | None = None,
    order: Names = None,
    threshold: float | None = None,
    any_dependence: Flag = None,
) -> None:
    """Learn a graph from one data set.

    Parameters
    ----------
    data
        A table, or a study file with one study.
    method
        With no hidden common causes: sgs, pc, pc-stable, cpc, mpc, cpc-stable, mpc-stable, vcsgs, acpc, pc-fdr, tpda,
        tpda-ii, gsbn, tc, tc-bw, rai, decomposition, dsep-tree or recursive. Allowing them: ic-star, fci, rfci or
        mbcs-star.
    test
        fisher-z, rank, g2, chi2, mutual-information or mixed; by default chosen from the column types.
    alpha
        The level of the tests (0.01); for pc-fdr, the false discovery rate.
    max_depth
        The largest conditioning set: a number, auto (the default) or none.
    min_rows_per_cell
        A sparser table is undecidable (5); 0 turns the rule off.
    knowledge
        A TOML file with tiers, causes, does_not_cause, required_edges, forbidden_edges or not_adjacent.
    time_limit
        Seconds, after which the answer is partial and marked so.
    jobs
        How many threads share the search (1).
    argue
        Let tests correct each other by argumentation (AIT).
    colliders
        For pc, pc-stable, fci and rfci: standard, checked (pc-stable's default), conservative or majority.
    order
        For tpda-ii: all the variables, causes first.
    threshold
        For tpda and tpda-ii: the mutual information, in nats, below which a pair is separated whatever its p-value.
    any_dependence
        For pc-fdr: hold the rate however the tests depend on each other.
    """
    check_outputs(output, satcausal.Result, data, knowledge)
    options = given(test=test, alpha=alpha, max_depth=max_depth, min_rows_per_cell=min_rows_per_cell, argue=argue)
    options |= given(knowledge=knowledge, time_limit=time_limit, jobs=jobs, colliders=colliders)
    options |= given(order=order, threshold=threshold, any_dependence=any_dependence)
    with progress_on_stderr() as progress:
        result = satcausal.learn(data, method, progress=progress, **options)
    deliver(result, output, result.notes)
