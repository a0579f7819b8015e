"""One row for each test behind a result, as CSV."""

import math
from collections.abc import Iterator
from typing import Any

from satcausal.records.findings import Finding
from satcausal.records.record import Record, all_findings
from satcausal.views.formats.spreadsheet import guarded, to_csv

COLUMNS = ("study", "x", "y", "given", "finding", "test", "statistic", "df", "n", "p", "log_p")


def write(record: Record) -> bytes:
    return to_csv([COLUMNS, *_rows(record)])


def losses(record: Record) -> list[str]:
    if record.retest is None and record.tests and any(study.rows for study in record.studies):
        return ["Statistics and degrees of freedom need the data. Save this table from the run itself to have them."]
    return []


def _rows(record: Record) -> Iterator[list[Any]]:
    """A test that was pooled over studies is followed by each study's own."""
    tests = {study.name: study.test for study in record.studies}

    def row(study: str, kind: str, asked: tuple[str, str, tuple[str, ...]], log_p: float, *rest: Any) -> list[Any]:
        texts = map(guarded, (study, *asked[:2], "|".join(asked[2])))
        return [*texts, kind, *rest, f"{math.exp(log_p):.4g}", f"{log_p:.6g}"]

    for (study, asked), found in _distinct(record).items():
        assert found.log_p is not None
        studies = list(tests) if found.pooled > 1 else [study]
        again = {name: record.retest and record.retest(name, *asked) for name in studies}
        own = again[study] if found.pooled == 1 else None
        if own is None or not math.isclose(own.log_p, found.log_p, rel_tol=0.01, abs_tol=0.01):
            test = f"pooled over {found.pooled}" if found.pooled > 1 else tests.get(study, "shift")
            yield row(study, found.kind, asked, found.log_p, test, None, None, found.n)
        for name, verdict in again.items():
            if verdict is not None and not math.isnan(verdict.log_p):
                figures = tests[name], f"{verdict.statistic:.6g}", verdict.df, verdict.rows
                yield row(name, found.kind, asked, verdict.log_p, *figures)


def _distinct(record: Record) -> dict[tuple[str, tuple[str, str, tuple[str, ...]]], Finding]:
    """A collider rests on the test that separated its ends, which is listed once."""
    weakest = [
        Finding("adjacent", (edge.a, edge.b), record.studies[0].name, edge.given, log_p=edge.log_p)
        for edge in record.edges
        if edge.given is not None and len(record.studies) == 1
    ]
    found: dict[tuple[str, tuple[str, str, tuple[str, ...]]], Finding] = {}
    for finding in sorted([*weakest, *all_findings(record)], key=lambda each: each.meaning.about == "triple"):
        if finding.log_p is not None and finding.study is not None:
            x, y = sorted(finding.tested_pair)
            found.setdefault((finding.study, (x, y, tuple(sorted(finding.given)))), finding)
    return dict(sorted(found.items()))
