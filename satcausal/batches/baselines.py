"""The plain ways to put a learner of one data set to several studies, which integration has to beat."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from satcausal.api.learn import learn
from satcausal.api.result import Result
from satcausal.core.errors import InputError
from satcausal.core.run import Run
from satcausal.graphs.mixed_graph import mirrored, ordered
from satcausal.records.record import Edge, Record, Status
from satcausal.studies.prepared import PreparedStudy, StudySet
from satcausal.tables.table import Table

Options = dict[str, Any]
NO_EDGE = ""


def stacked(studies: StudySet, run: Run, options: Options) -> Result:
    """All rows in one table, with gaps for what a study did not measure. Interventions and selection are ignored."""
    tables = [study.data for study in studies.studies if isinstance(study.data, Table)]
    if len(tables) < len(studies.studies):
        raise InputError('Only studies with rows can be stacked. Give join = "vote".')
    types = {name: kind for table in tables for name, kind in zip(table.names, table.types, strict=True)}
    column, parts = {name: place for place, name in enumerate(types)}, []
    for table in tables:
        parts.append(part := np.full((table.rows, len(types)), np.nan))
        part[:, [column[name] for name in table.names]] = table.values
    levels = {name: labels for table in tables for name, labels in table.levels.items()}
    whole = Table(tuple(types), np.vstack(parts), tuple(types.values()), levels)
    if any(table.weights is not None for table in tables):
        weights = [np.ones(table.rows) if table.weights is None else table.weights for table in tables]
        whole = replace(whole, weights=np.concatenate(weights))
    whole = replace(whole, design_effect=whole.rows / sum(table.effective_rows for table in tables))
    return _learned(PreparedStudy("stacked", whole.names, whole), studies, run, options)


def vote(studies: StudySet, run: Run, options: Options) -> Result:
    """A graph from each study, and for each pair what most of those say that could see it."""
    records, voters = [], [study for study in studies.studies if study.data is not None]
    for done, study in enumerate(voters):
        share = run.share(1 / (len(voters) - done))
        records.append(_learned(study, studies, share, options).record)
    if not records:
        raise InputError("No study has data to learn from. Use a method of integrate.")
    graph, ballots = records[0].graph, list(map(_ballots, records))
    edges = []
    for pair in combinations(studies.variables, 2):
        votes = Counter(ballot[pair] for ballot in ballots if pair in ballot)
        against = votes.pop(NO_EDGE, 0)
        if votes.total() >= against:
            (marks, most), *others = votes.most_common() or [("", 0)]
            if not most or (others and others[0][1] == most):
                marks = "o-o" if graph == "pag" else "---"
            status: Status = "present" if votes.total() > against else "possible"
            edges.append(Edge(*pair, marks, status))
    complete, tests = all(record.complete for record in records), sum(record.tests for record in records)
    return Result(
        Record(records[0].method, studies.variables, edges, "cpdag" if graph == "dag" else graph, complete, tests)
    )


JOINS: dict[str, Callable[[StudySet, Run, Options], Result]] = {"stacked": stacked, "vote": vote}


def _ballots(record: Record) -> dict[tuple[str, str], str]:
    """Each pair's marks. A study abstains where it is unsure, or where it may have cut the edge itself."""
    uncut = sorted({*record.variables} - {*record.studies[0].cut})
    ballots = dict.fromkeys(combinations(uncut, 2), NO_EDGE)
    for edge in record.edges:
        ballots.pop(pair := ordered(edge.a, edge.b), None)
        if edge.status == "present":
            ballots[pair] = edge.marks if edge.a < edge.b else mirrored(edge.marks)
    return ballots


def _learned(study: PreparedStudy, studies: StudySet, run: Run, options: Options) -> Result:
    alone = StudySet((replace(study, selected_on=()),), study.measured, studies.knowledge)
    return learn(alone, time_limit=max(run.remaining, 1e-3), **options)
