"""Overlapping studies, experiments and streams from a known network."""

import os
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.simulation.families import FAMILIES
from satcausal.simulation.network import Network
from satcausal.simulation.network_files import read_network
from satcausal.simulation.random_networks import random_network, rewired
from satcausal.simulation.selecting import selected_sample
from satcausal.simulation.settings import MAX_CELLS, Design, design_of
from satcausal.simulation.simulation import Sample, Simulation
from satcausal.simulation.tiling import tiled
from satcausal.studies.inputs import keeps_inputs


@keeps_inputs
def simulate(network: Network | str | os.PathLike[str] | None = None, **settings: Any) -> Simulation:
    """Simulate studies, or a stream, together with their truth. A setting that would have no effect is refused.

    Parameters
    ----------
    network
        A .bif, .bif.gz or .json file, or a `Network`. By default one is drawn at random.
    family
        "plain", "dense", "low-overlap", "confounded", "weak", "drift", "skewed", "bent", "survey" or "ecoli70", which
        needs that network's file. It has its own defaults for the sizes below.
    variables, model, degree, confounders, levels
        Of the random network: its size (10); "linear", "discrete", "nonlinear" or "cyclic"; the mean number of
        directed edges at a variable (2); further hidden common causes (0); the levels of a discrete variable (2).
    tiles
        How many copies of the network to join into one (1). Each keeps the distribution of the original.
    hidden
        Variables that no study measures: their names, or how many to draw.
    studies, rows
        The number of studies (3), and their rows (1000): one number, or one for each.
    unmeasured
        The share of the variables that each study leaves out (0.2). Every variable is measured somewhere.
    experiments, targets, intervention
        How many of the studies are experiments (0), the variables that each acts on (1), and "hard", "soft" or
        "activity".
    unknown_targets
        The studies declare their intervention as "unknown", and only the truth names the targets.
    baseline
        Whether experiments name the first study as their baseline. By default all but known hard ones do.
    selected, selected_on
        How many of the other studies choose their rows (0), and by which variables: their names, or how many (1).
    changes, changed_edges
        For a stream in place of studies: how often its graph changes, and by how many edges (2).
        `rows` is then the length of each stretch.
    seed
        The network depends only on this and on its own settings, so that other settings compare like with like.
    """
    design = design_of({name: value for name, value in settings.items() if value is not None})
    design.check(given_network=network is not None)
    for_network, for_plan, for_rows = np.random.default_rng(design.seed).spawn(3)
    if network is None:
        shape = design.model_dump(include={"degree"} if design.family else {"model", "degree", "confounders", "levels"})
        network = random_network(design.variables, for_network, **shape)
    elif not isinstance(network, Network):
        network = read_network(network)
    if design.family:
        confounders = design.confounders if "confounders" in design.model_fields_set else None
        network = FAMILIES[design.family].system(network, confounders, for_network)
    if design.tiles > 1:
        network = tiled(network, design.tiles, for_network)
    network = _with_hidden(network, design.hidden, for_network)
    if (cells := sum(design.sizes) * len(network.mechanisms)) > MAX_CELLS:
        raise InputError(f"That makes {cells:,} values, over the limit of {MAX_CELLS:,}. Ask for fewer rows.")
    return (_stream if design.changes else _studies)(network, design, for_plan, for_rows)


def _with_hidden(network: Network, hidden: int | list[str], rng: np.random.Generator) -> Network:
    count = hidden if isinstance(hidden, int) else len(set(hidden))
    if len(network.observed) - count < 2:
        raise InputError(f"Hiding {count} of {len(network.observed)} variables leaves no pair. Hide fewer.")
    return network.hiding(rng.permutation(network.observed)[:count].tolist() if isinstance(hidden, int) else hidden)


def _studies(
    network: Network, design: Design, for_plan: np.random.Generator, for_rows: np.random.Generator
) -> Simulation:
    samples, family = [], FAMILIES[design.family or "plain"]
    targeted: set[str] = set()
    plans = zip(_measured(network.observed, design, for_plan), design.sizes, for_rows.spawn(design.parts), strict=True)
    for number, (measured, rows, rng) in enumerate(plans):
        intervention = {}
        if number >= design.parts - design.experiments:
            if design.targets > len(measured):
                raise InputError(
                    f"targets is {design.targets}, but a study measures {len(measured)} variables. Give fewer."
                )
            fresh_first = sorted(for_plan.permutation(measured).tolist(), key=lambda name: name in targeted)
            intervention = dict.fromkeys(sorted(fresh_first[: design.targets]), str(design.intervention))
            targeted |= intervention.keys()
        selected_on: tuple[str, ...] = ()
        own = family.in_one_study(network, rng)
        if 0 < design.parts - design.experiments - number <= design.selected:
            selected_on = _selecting(network, measured, design.selected_on, for_plan)
            measured = [name for name in network.observed if name in measured or name in selected_on]
            table = selected_sample(own, rows, rng, selected_on)
        else:
            table = own.sample(rows, rng, intervention)
        table = family.recorded(table.select(measured), network, rng)
        baseline = "s0" if intervention and design.with_baseline else None
        samples.append(Sample(f"s{number}", table, intervention, baseline, design.unknown_targets, selected_on))
    return Simulation(network, tuple(samples))


def _selecting(
    network: Network, measured: list[str], wanted: int | list[str], rng: np.random.Generator
) -> tuple[str, ...]:
    """Common effects are drawn first, since selection on them misleads the most."""
    if isinstance(wanted, int):
        if wanted > len(measured):
            raise InputError(f"selected_on is {wanted}, but a study measures {len(measured)} variables. Give fewer.")
        drawn = sorted(rng.permutation(measured).tolist(), key=lambda name: len(network.mechanisms[name].parents) < 2)
        wanted = drawn[:wanted]
    for name in wanted:
        if name not in network.observed:
            raise unknown("variable", name, network.observed, "selected_on")
    return tuple(sorted(set(wanted)))


def _measured(names: tuple[str, ...], design: Design, rng: np.random.Generator) -> list[list[str]]:
    """Each study's variables. One that every study left out is given back to one of them."""
    left_out = min(round(design.unmeasured * len(names)), len(names) - 2)
    measures = np.array([rng.permutation(len(names)) >= left_out for _ in range(design.parts)])
    unseen = np.flatnonzero(~measures.any(axis=0))
    measures[np.arange(len(unseen)) % design.parts, unseen] = True
    return [[names[column] for column in np.flatnonzero(row)] for row in measures]


def _stream(
    network: Network, design: Design, for_plan: np.random.Generator, for_rows: np.random.Generator
) -> Simulation:
    networks = [network]
    for _ in range(design.changes):
        networks.append(rewired(networks[-1], design.changed_edges, for_plan))
    tables = [stage.sample(rows, for_rows) for stage, rows in zip(networks, design.sizes, strict=True)]
    table = replace(tables[0], values=np.vstack([table.values for table in tables]))
    stretches = zip(accumulate(design.sizes[:-1], initial=0), networks, strict=True)
    return Simulation(networks[-1], (Sample("stream", table),), tuple(stretches))
