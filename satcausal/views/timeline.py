"""A stream's timeline as a figure."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from satcausal.core.escaping import plain_text
from satcausal.records.changes import Change, Timeline
from satcausal.views.figures import ACCENT, INK, figure_formats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAMED = 12


class Traces(NamedTuple):
    """`threshold` is None where there is no detector, and so no p-value."""

    timeline: Timeline
    changes: Sequence[Change]
    variables: int
    threshold: float | None


def _draw(figure: "Figure", traces: Traces) -> None:
    timeline, changes, variables, threshold = traces
    series: list[tuple[str, Any, float | None]] = [
        ("effective\nsample size", timeline.sample_size, None),
        ("squared Mahalanobis\ndistance", timeline.distance, variables),
    ]
    if threshold is not None:
        series.append(
            (
                "log10 pooled p\n(low: rows fit badly)",
                timeline.log_p / math.log(10),
                threshold and math.log10(threshold),
            )
        )
    figure.set_size_inches(9, 0.8 + 1.7 * len(series))
    panels = figure.subplots(len(series), sharex=True)
    for panel, (title, values, level) in zip(panels, series, strict=True):
        panel.plot(timeline.first_rows, values, color=INK, linewidth=0.9)
        panel.set_ylabel(title)
        panel.grid(color="0.92")
        panel.margins(x=0)
        if level:
            panel.axhline(level, color="0.4", linestyle="--", linewidth=0.8)
        for change in changes:
            panel.axvline(change.row, color=ACCENT, linewidth=0.8, alpha=0.7)
    panels[0].set_ylim(bottom=0)
    if (timeline.distance > 10 * variables).any():
        panels[1].set_yscale("log")
        panels[1].yaxis.set_major_formatter("{x:g}")
        panels[1].yaxis.set_minor_formatter("")
    _name_alarms(panels[0], changes)
    _name_rows(panels[-1], timeline)


FORMATS = figure_formats(_draw)


def _name_alarms(panel: Any, changes: Sequence[Change]) -> None:
    for change in changes if len(changes) <= _MOST_NAMED else ():
        name = _short(change.label) if change.label else f"{change.row:,}"
        place = panel.get_xaxis_transform()
        panel.text(change.row, 1.03, name, transform=place, color=ACCENT, rotation=30, size=8)


def _name_rows(panel: Any, timeline: Timeline) -> None:
    labelled = [(row, label) for row, label in zip(timeline.first_rows, timeline.labels, strict=True) if label]
    if ticks := labelled[:: max(1, math.ceil(len(labelled) / 7))]:
        panel.set_xticks([row for row, _ in ticks], [_short(label) for _, label in ticks])
    else:
        panel.xaxis.set_major_formatter("{x:,.0f}")
        panel.set_xlabel("row")


def _short(label: str) -> str:
    return plain_text(label)[:19]
