"""A batch as a figure: a panel for each measure, a band for each case, and a colour for each method."""

import textwrap
from collections.abc import Mapping, Sequence
from statistics import median

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from satcausal.core.escaping import plain_text
from satcausal.core.tasks import Row
from satcausal.simulation.comparison import pooled

_MEASURES = ("edge_precision", "edge_recall", "arrowhead_precision", "arrowhead_recall", "seconds")
_MARKERS = "osD^vPX"
_FASTEST = 1e-3  # times are rounded to this, and 0 has no place on a log scale
_MAX_INCHES = 200


def draw(figure: Figure, groups: Mapping[tuple[str, str], Sequence[Row]]) -> None:
    """Small marks are runs. The large one is their pooled ratio, or their median time."""
    cases, methods = (list(dict.fromkeys(labels)) for labels in zip(*groups, strict=True))
    scored = sorted({(row["method"], row["against"]) for rows in groups.values() for row in rows if row.get("against")})
    measures = _MEASURES if scored else ("seconds",)
    styles = {
        method: {"color": f"C{number % 10}", "marker": _MARKERS[number % len(_MARKERS)], "linestyle": "none"}
        for number, method in enumerate(methods)
    }
    height = 1.3 + len(cases) * max(0.6, 0.2 * len(methods)) + 0.08 * len(methods)
    figure.set_size_inches(max(7, 2.2 + 1.9 * len(measures)), min(height, _MAX_INCHES))
    panels = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    for panel, measure in zip(panels, measures, strict=True):
        for (case, method), rows in groups.items():
            level = cases.index(case) + 0.8 * ((methods.index(method) + 0.5) / len(methods) - 0.5)
            _marks(panel, measure, rows, level, styles[method])
        _frame(panel, measure, len(cases))
    panels[0].set_yticks(range(len(cases)), [textwrap.fill(plain_text(case), 28) for case in cases])
    handles = [Line2D([], [], **style) for style in styles.values()]  # type: ignore[arg-type]
    figure.legend(handles, _legend(methods, scored), loc="outside lower center", ncols=3, frameon=False)


def _legend(methods: Sequence[str], scored: Sequence[tuple[str, str]]) -> list[str]:
    """Scores against different kinds of truth cannot be compared, so where kinds differ each method names its own."""
    mixed = len({truth for _, truth in scored}) > 1
    truths = {method: ", ".join(truth for name, truth in scored if name == method) for method in methods}
    return [plain_text(f"{name} (against the {kinds})" if mixed and kinds else name) for name, kinds in truths.items()]


def _marks(panel: Axes, measure: str, rows: Sequence[Row], level: float, style: dict) -> None:
    ended = [row for row in rows if "error" not in row]
    values = [row[measure] for row in ended if row.get(measure) is not None]
    if measure == "seconds":
        values = [max(value, _FASTEST) for value in values]
        if failed := len(rows) - len(ended):
            place = panel.get_yaxis_transform()
            panel.text(1.02, level, f"{failed} failed", color=style["color"], va="center", size=7, transform=place)
    if values:
        centre = median(values) if measure == "seconds" else pooled(*ended)[measure]
        panel.plot(values, [level] * len(values), markersize=3, alpha=0.3, **style)
        panel.plot([centre], [level], markersize=7, markeredgecolor="white", **style)  # type: ignore[arg-type]


def _frame(panel: Axes, measure: str, cases: int) -> None:
    panel.set_title(measure.replace("_", " "))
    panel.set_ylim(cases - 0.5, -0.5)
    panel.grid(axis="x", color="0.9")
    panel.tick_params(axis="y", length=0)
    for band in range(1, cases, 2):
        panel.axhspan(band - 0.5, band + 0.5, color="0.96", zorder=0)
    if measure != "seconds":
        panel.set_xlim(-0.06, 1.06)
    elif panel.lines:
        panel.set_xscale("log")
        low, high = panel.dataLim.intervalx
        panel.set_xlim(low / 4, high * 4)
        panel.xaxis.set_major_formatter("{x:g}")
        panel.minorticks_off()
