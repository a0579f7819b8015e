"""A stream's events as text and as JSON lines."""

import json

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import counted
from satcausal.graphs.mixed_graph import mirrored
from satcausal.records.changes import Change, Event, Relearned, Skipped, event_json
from satcausal.records.record import NamedEdges

_MOST_EDGES = 30


def json_line(event: Event) -> str:
    return json.dumps(event_json(event))


def event_text(event: Event) -> str:
    where = f"row {event.row:,}" + (f" ({event.label})" if event.label else "")
    if isinstance(event, Skipped):
        place = f"line {event.line}" if event.line else where
        lines = [f"{'Skipped' if event.count == 1 else 'Dropped earlier rows at'} {place}: {event.reason}."]
    elif isinstance(event, Relearned):
        title, none = ("Graph", "no edges") if event.complete else ("Incomplete graph", "no edge is settled")
        lines = [f"{title} at {where}, from {counted(event.sample_size, 'row')}: {_edges(event.edges) or none}"]
    elif event.relearned is None:
        lines = [f"Alarm at {where}: the stream has changed."]
    else:
        lines = [f"Change near {where}, as known at row {event.relearned:,}:", *_differences(event)]
    return "\n".join(map(plain_text, lines))


def _differences(change: Change) -> list[str]:
    kinds = {"came": change.came, "went": change.went, "new marks": change.reoriented}
    lines = [f"  {kind}: {_edges(edges)}" for kind, edges in kinds.items() if edges]
    if not change.came and not change.went:
        lines.insert(0, "  no edge clearly came or went; means, variances or strengths may have changed")
    if change.unconfirmed:
        lines.append(f"  in one graph only, perhaps by chance: {_edges(change.unconfirmed)}")
    return lines


def _edges(edges: NamedEdges) -> str:
    turned = ((b, mirrored(marks), a) if marks in ("<--", "<-o") else (a, marks, b) for a, marks, b in edges)
    shown = [" ".join(edge) for edge in turned]
    rest = f" and {len(shown) - _MOST_EDGES:,} more" if len(shown) > _MOST_EDGES else ""
    return ", ".join(shown[:_MOST_EDGES]) + rest
