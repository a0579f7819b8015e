"""A total effect as a forest plot."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from satcausal.core.escaping import plain_text
from satcausal.records.total_effect import Contrast, TotalEffect
from satcausal.views.figures import ACCENT, INK, figure_formats
from satcausal.views.sizes import disagreement_words, intervals_text
from satcausal.views.total_effect import change_words, contrast_label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS, _LONGEST_NAME = 200, 44


class _Row(NamedTuple):
    name: str
    kind: Literal["study", "trial", "pooled", "account"]
    values: tuple[float, float, float] | None


class _Holder(Protocol):
    record: TotalEffect


def _rows(effect: TotalEffect, contrast: Contrast) -> Iterator[_Row]:
    """Each study and the pooled estimate; or, where that is not identified, what each group of graphs says."""
    several = len(effect.contrasts) > 1
    label = contrast_label(effect, contrast) if several else "Chained" if contrast.links else "Pooled"
    if contrast.estimate is not None and contrast.low is not None and contrast.high is not None:
        for own in contrast.by_study[: _MOST_ROWS // len(effect.contrasts)]:
            name = own.study + " (randomised)" * own.randomised
            yield _Row(name, "trial" if own.randomised else "study", (own.estimate, own.low, own.high))
        yield _Row(label, "pooled", (contrast.estimate, contrast.low, contrast.high))
    elif several:
        yield _Row(label, "pooled", None)
    else:
        for account in contrast.accounts[:_MOST_ROWS]:
            value, name = account.value, f"{account.probability:.0%} of graphs: {account.method.replace('-', ' ')}"
            yield _Row(name, "account", (value.estimate, value.low, value.high) if value else None)


def _draw(figure: "Figure", holder: _Holder) -> None:
    effect, first = holder.record, holder.record.contrasts[0]
    rows = [row for contrast in effect.contrasts for row in _rows(effect, contrast)]
    figure.set_size_inches(8, 1.5 + 0.28 * len(rows))
    panel = figure.subplots()
    panel.axvline(0, color="0.5", linewidth=0.8)
    for place, row in enumerate(rows):
        if row.values and row.kind == "pooled":
            estimate, low, high = row.values
            panel.fill([low, estimate, high, estimate], [place, place - 0.3, place, place + 0.3], color=INK)
        elif row.values:
            colour = ACCENT if row.kind == "trial" else INK
            panel.plot(row.values[1:], [place, place], color=colour, linewidth=1.2)
            panel.plot(row.values[0], place, "s", color=colour, markersize=5)
    panel.set_yticks(range(len(rows)), [plain_text(row.name)[:_LONGEST_NAME] for row in rows])
    for label, row in zip(panel.get_yticklabels(), rows, strict=True):
        label.set_fontweight("bold" if row.kind == "pooled" else "normal")
    panel.set_ylim(len(rows) - 0.4, -0.6)
    numbers = panel.secondary_yaxis("right")
    texts = iter(intervals_text([row.values for row in rows if row.values]))
    numbers.set_yticks(range(len(rows)), [next(texts) if row.values else "not identified" for row in rows])
    for axes in (panel, numbers):
        axes.tick_params(axis="y", length=0)
        axes.spines[["left", "right", "top"]].set_visible(False)
    cause, outcome, unit = change_words(effect, first)
    said = [f"Change in {outcome}{unit and f', in{unit},'} for {cause}, with 95% intervals."]
    said += disagreement_words(first.heterogeneity, first.log_p)
    said = said if len(effect.contrasts) == 1 else ["Change for each contrast, with 95% intervals."]
    panel.set_xlabel("\n".join(textwrap.fill(plain_text(words), 70) for words in said))
    title = f"The effect of {effect.cause} on {effect.outcome}{'' if first.identified else ' is not identified'}"
    panel.set_title(textwrap.fill(plain_text(title), 60))


FORMATS = figure_formats(_draw)
