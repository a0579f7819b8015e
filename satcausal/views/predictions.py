"""Predictions as text, CSV and JSON."""

import math
from typing import Any

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import counted
from satcausal.core.saving import Format, json_by_lines
from satcausal.records.predictions import Forecast, Prediction
from satcausal.records.result_file import plain
from satcausal.views.formats.spreadsheet import guarded, to_csv
from satcausal.views.sentences import sentence
from satcausal.views.text import aligned, note_lines, paragraphs, rest_of

FORMAT = 1
COLUMNS: tuple[str, ...] = (
    "a",
    "b",
    "correlation",
    "matching",
    "quadruples",
    "x",
    "w",
    "study_a",
    "study_b",
    "p_given_a",
    "p_given_b",
)
COLUMNS += ("correlation_given_x", "correlation_given_w", "correlation_given_both")
_MOST_SHOWN = 40
_BASIS = {
    "full": "by INCA's full testing rule",
    "minimal": "by INCA's minimal testing rule",
    "every-graph": "in every graph that fits the findings kept",
}
_LEGEND = [
    "How to read this",
    "  x and w are dependent, and are separated by a in one study and by b in another, so a and b lie on one path.",
    "  They also stay dependent given x, w or both; a saved table has those partial correlations.",
    "  correlation: predicted from that path; '-' where the rule abstains. Too large where many paths join a and b.",
    "  matching: the correlation if the shared variables separate a and b. The better guess where many are shared.",
    "  quadruples: how many choices of x and w lead to the prediction.",
]


def headline(forecast: Forecast) -> str:
    pairs = f"{len(forecast.predictions):,} of {counted(forecast.pairs, 'pair')}"
    return f"Never measured together, yet dependent {_BASIS[forecast.rule]}: {pairs}"


def as_text(forecast: Forecast, *, whole: bool = False) -> str:
    """Unless `whole`, a long list is cut short, only the first prediction has its tests, and notes are left out."""
    shown = forecast.predictions[: None if whole else _MOST_SHOWN]
    blocks = [[headline(forecast)]]
    if not forecast.complete:
        blocks[0].append("INCOMPLETE: each prediction stands, but others may be missing.")
    if forecast.rule == "every-graph":
        blocks.append(aligned([(plain_text(one.a), plain_text(one.b)) for one in shown]))
    elif shown:
        blocks.append(aligned([COLUMNS[:7], *([_cell(row(one)[name]) for name in COLUMNS[:7]] for one in shown)]))
    blocks[-1] += rest_of(len(forecast.predictions), len(shown), "save as .csv, .json or .txt to see them")
    for one in shown if whole else shown[:1]:
        if one.because:
            tests = (f"  - {sentence(test)}" for test in one.because.tests)
            blocks.append([plain_text(f"The tests behind {one.a} and {one.b}"), *tests])
    if any(one.because for one in shown):
        blocks.append(_LEGEND)
    if whole:
        blocks.append(note_lines(forecast.notes))
    return paragraphs(blocks)


def row(prediction: Prediction) -> dict[str, Any]:
    """The p-values are those of x and w given a, and given b."""
    values: list[Any] = [getattr(prediction, name) for name in COLUMNS[:5]]
    if because := prediction.because:
        values += [because.x, because.w, *because.studies, *(math.exp(log_p[0]) for log_p in because.log_p)]
        values += prediction.given.values()
    return dict.fromkeys(COLUMNS) | dict(zip(COLUMNS, values, strict=False))


def as_csv(forecast: Forecast) -> bytes:
    rows = (row(one).values() for one in forecast.predictions)
    return to_csv([COLUMNS, *([guarded(cell) if isinstance(cell, str) else cell for cell in cells] for cells in rows)])


def as_json(forecast: Forecast) -> str:
    rows = [row(one) | {"tests": _tests(one)} for one in forecast.predictions]
    return json_by_lines({"format": FORMAT} | plain(vars(forecast) | {"predictions": rows}))


FORMATS = {
    ".json": Format(as_json),
    ".csv": Format(as_csv),
    ".txt": Format(lambda forecast: as_text(forecast, whole=True) + "\n"),
}


def _tests(prediction: Prediction) -> list[dict[str, Any]]:
    shown = "study", "kind", "variables", "given", "log_p", "n"
    return (
        [{name: getattr(test, name) for name in shown} for test in prediction.because.tests]
        if prediction.because
        else []
    )


def _cell(value: str | float | None) -> str:
    return "-" if value is None else f"{value:+.2f}" if isinstance(value, float) else plain_text(str(value))
