"""The commands that take one data set."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import satcausal
from satcausal.cli.common import (
    Argue,
    Flag,
    MaxDepth,
    Names,
    Outputs,
    RowsPerCell,
    Test,
    check_outputs,
    deliver,
    given,
    progress_on_stderr,
)
from satcausal.core.errors import unknown


def blanket(
    data: Path,
    target: str,
    *,
    output: Annotated[list[Path] | None, Parameter(name=["--output", "-o"], negative="")] = None,
    method: str | None = None,
    equivalent: Annotated[bool, Parameter(negative="")] = False,
    max_blankets: int | None = None,
    test: Test = None,
    alpha: float | None = None,
    max_depth: MaxDepth = None,
    symmetry: bool | None = None,
    interleaved: Flag = None,
    repair: bool | None = None,
    base: str | None = None,
    largest_set: int | None = None,
    seed: int | None = None,
    threshold: float | None = None,
    min_rows_per_cell: RowsPerCell = None,
    argue: Argue = None,
    time_limit: float | None = None,
) -> None:
    """Find the Markov blanket of one variable, its neighbours, or its direct causes and effects.

    Parameters
    ----------
    data
        A table.
    target
        The name of a column.
    output
        A .json or .txt file to write. Repeatable.
    method
        Blanket: hiton-mb (the default), mmmb, pcmb, ipcmb, stmb, gsmb, iamb, inter-iamb, fast-iamb, iamb-fdr, kiamb,
        lrh or wlcmb. Neighbours: hiton-pc or mmpc. Direct causes and effects: pcd-by-pcd, cmb or, allowing hidden
        causes, local-fci.
    equivalent
        List all equivalent blankets (TIE*), by repeating iamb, inter-iamb or hiton-pc.
    max_blankets
        The most that --equivalent lists (100).
    alpha
        The level of the tests: 0.01, or 0.5 divided by the number of variables if that is less.
    symmetry
        HITON and MMPC: keep a neighbour only if its own search agrees (on).
    interleaved
        HITON: check the members after every admission.
    repair
        STMB: keep the spouses that the published form loses (on).
    base
        WLCMB: lrh (the default), iamb or kiamb.
    largest_set
        WLCMB: the most variables tested jointly (2).
    seed
        For kiamb (0).
    threshold
        The mutual information, in nats, below which a dependence does not count.
    time_limit
        Seconds, after which the answer is partial and marked so.
    """
    options = given(locals(), "data", "target", "equivalent")
    from satcausal.learners.local.methods import BLANKETS, NEIGHBOURS, STRUCTURES
    from satcausal.records.local import LocalRecord

    entries = dict.fromkeys(BLANKETS, "blanket") | dict.fromkeys(NEIGHBOURS, "neighbours")
    entries |= dict.fromkeys(STRUCTURES, "local_structure")
    if method is not None and method not in entries:
        raise unknown("method", method, entries)
    check_outputs(output, LocalRecord, data)
    find = getattr(satcausal, "equivalent_blankets" if equivalent else entries.get(method or "", "blanket"))
    with progress_on_stderr() as progress:
        result = find(data, target, progress=progress, **options)
    deliver(result, output, result.notes)


def learn(
    data: Path,
    /,
    *,
    output: Outputs = None,
    method: str = "pc-stable",
    test: Test = None,
    alpha: float | None = None,
    max_depth: MaxDepth = None,
    min_rows_per_cell: RowsPerCell = None,
    knowledge: Path | None = None,
    time_limit: float | None = None,
    effort: float | None = None,
    jobs: int | None = None,
    argue: Argue = None,
    colliders: str | None = None,
    order: Names = None,
    threshold: float | None = None,
    cutoff: float | None = None,
    any_dependence: Flag = None,
) -> None:
    """Learn a graph from one data set.

    Parameters
    ----------
    data
        A table, or a study file with one study.
    method
        With no hidden common causes: boss, sgs, pc, pc-stable, cpc, mpc, cpc-stable, mpc-stable, vcsgs, acpc, pc-fdr,
        tpda, tpda-ii, gsbn, tc, tc-bw, rai, decomposition, dsep-tree or recursive; and lingam, for noise that is not
        Gaussian. Allowing them: boss-fci, ic-star, fci, rfci or mbcs-star.
    alpha
        The level of the tests (0.01); for pc-fdr, the false discovery rate.
    knowledge
        A TOML file with tiers, causes, does_not_cause, required_edges, forbidden_edges or not_adjacent.
    time_limit
        Seconds, after which the answer is partial and marked so.
    effort
        For boss, boss-fci and lingam: 2 searches twice as long (1).
    jobs
        How many threads share the search (1).
    colliders
        For pc, pc-stable, fci and rfci: standard, checked (pc-stable's default), conservative or majority.
    order
        For tpda-ii: all the variables, causes first.
    threshold
        The mutual information, in nats, below which a pair is separated whatever its p-value.
    cutoff
        For mpc and mpc-stable: a collider is in less than this share of the separating sets (0.5).
    any_dependence
        For pc-fdr: hold the rate however the tests depend on each other.
    """
    options = given(locals(), "data")
    check_outputs(output, satcausal.Result, data, knowledge)
    with progress_on_stderr() as progress:
        result = satcausal.learn(data, progress=progress, **options)
    deliver(result, output, result.notes)
