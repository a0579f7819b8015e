"""The commands for data with a known truth."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import satcausal
from satcausal.cli.common import Flag, Names, Outputs, check_outputs, deliver, given, note, progress_on_stderr


def simulate(
    folder: Path,
    /,
    *,
    family: str | None = None,
    network: Path | None = None,
    variables: int | None = None,
    model: str | None = None,
    degree: float | None = None,
    confounders: int | None = None,
    levels: int | None = None,
    tiles: int | None = None,
    hidden: Names = None,
    studies: int | None = None,
    rows: Annotated[list[int] | None, Parameter(consume_multiple=True, negative="")] = None,
    unmeasured: float | None = None,
    experiments: int | None = None,
    targets: int | None = None,
    intervention: str | None = None,
    unknown_targets: Flag = None,
    baseline: bool | None = None,
    selected: int | None = None,
    selected_on: Names = None,
    changes: int | None = None,
    changed_edges: int | None = None,
    seed: int = 0,
    overwrite: Annotated[bool, Parameter(negative="")] = False,
) -> None:
    """Write simulated studies with their truth.

    Parameters
    ----------
    folder
        Gets a table for each study, studies.toml and truth.json.
    family
        plain, dense, low-overlap, confounded, weak, drift, skewed, bent, survey, or ecoli70 with its network file.
        It has its own defaults for the sizes below.
    network
        A .bif, .bif.gz or .json file. By default a network is drawn at random.
    variables
        Of the random network (10).
    model
        linear (the default), discrete, nonlinear or cyclic.
    degree
        The mean number of directed edges at a variable (2).
    confounders
        Further hidden common causes, each of one pair (0).
    levels
        Of each variable of a discrete model (2).
    tiles
        How many copies of the network to join into one (1).
    hidden
        Variables that no study measures: their names, or how many to draw.
    studies
        How many (3).
    rows
        One number (1000), or one for each study or stretch of a stream.
    unmeasured
        The share of the variables that each study leaves out (0.2).
    experiments
        How many of the studies are experiments (0).
    targets
        The variables that each experiment acts on (1).
    intervention
        hard (the default), soft or activity.
    unknown_targets
        The studies declare their intervention as unknown, and only truth.json names the targets.
    baseline
        Whether experiments name the first study as their baseline. By default all but known hard ones do.
    selected
        How many of the other studies choose their rows by some variables (0).
    selected_on
        Those variables: their names, or how many to draw (1).
    changes
        Write one stream, whose graph changes this many times.
    changed_edges
        The edges removed or added at each change (2).
    seed
        The same seed gives the same files.
    overwrite
        Replace files of the same names in the folder.
    """
    settings = given(locals(), "folder", "overwrite")
    for key, names in (("hidden", hidden), ("selected_on", selected_on)):
        if names and len(names) == 1 and names[0].isdecimal():
            settings[key] = int(names[0])
    if rows and len(rows) == 1:
        settings["rows"] = rows[0]
    simulation = satcausal.simulate(**settings)
    simulation.save(folder, overwrite=overwrite)
    print(simulation)


def compare(
    result: Path, truth: Path, /, *, output: Outputs = None, format: str | None = None, time_limit: float | None = None
) -> None:
    """Score a result against a graph.

    Parameters
    ----------
    result
        A saved result.
    truth
        An edge table, another tool's graph, a truth.json, a network file or another result.
    output
        A .json, .csv or .txt file to write. Repeatable.
    format
        Of the truth, where its suffix does not say: dagitty, tetrad, dot, gml, edges, adjacency, amat.cpdag, amat.pag
        or causal-learn.
    time_limit
        Seconds for asking what causes what.
    """
    from satcausal.simulation.comparison import Comparison

    check_outputs(output, Comparison, result, truth)
    comparison = satcausal.compare(result, truth, format=format, time_limit=time_limit)
    deliver(comparison, output, comparison.notes)


def batch(
    grid: Path,
    /,
    *,
    output: Outputs = None,
    jobs: int = 1,
    scheduler: str | None = None,
    journal: Path | None = None,
    time_limit: float | None = None,
) -> None:
    """Run a grid of methods, settings and cases. Run it again to resume.

    Parameters
    ----------
    grid
        A TOML file of cases, methods and seeds.
    output
        A file to write: the table as .csv or .json, or a plot as .svg, .png or .pdf. Repeatable.
    jobs
        How many runs at once on this machine; -1 for every core.
    scheduler
        The address of a Dask scheduler, whose workers then do the runs.
    journal
        The file of finished runs; for grid.toml, grid.journal.
    time_limit
        Seconds for each run, in place of the grid's.
    """
    check_outputs(output, satcausal.BatchTable, None, grid, journal)
    with progress_on_stderr() as show:

        def progress(stage: str, done: int, total: int) -> None:
            if stage == "resumed":
                note(f"{done:,} of {total:,} runs come from the journal. Delete it to repeat them.")
            else:
                show(stage, done, total)

        table = satcausal.batch(
            grid, jobs=jobs, scheduler=scheduler, journal=journal, time_limit=time_limit, progress=progress
        )
    deliver(table, output)
