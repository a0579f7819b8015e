"""Graphviz's DOT: the source of every drawing. Writing it needs no Graphviz."""

import html
import re
from collections.abc import Iterable, Mapping
from types import ModuleType

from satcausal.core.errors import InputError
from satcausal.core.escaping import plain_text
from satcausal.core.phrases import counted, listed
from satcausal.records.effects import TURNING, Sign
from satcausal.records.record import Edge, Record
from satcausal.views.edge_filter import as_read, group_of, has_statuses, strokes
from satcausal.views.formats.foreign import SUMMARY_TAG, ForeignGraph, is_dag, refuse_summary, renamed
from satcausal.views.legend import READINGS, cautions, group_titles
from satcausal.views.probable import ALL_BUT_CERTAIN, UNLIKELY, believed, probability_text
from satcausal.views.sizes import size_text

Point = tuple[float, float]

CROWDED = 40
"""With more edges than this, only those that are more probable than not are drawn."""
ROOMY = 15
"""With no more edges than this, each size is drawn with its interval. Otherwise that is in its tooltip."""
_SIGN_MARKS: dict[Sign, str] = {"mixed": " ±", "peak": " ∩", "trough": " ∪"}
_SHAPES = {"-": "none", "<": "normal", ">": "normal", "o": "odot"}
_END_SIGNS = {">": ("──▶", "arrowhead"), "-": ("───", "tail"), "o": ("──○", "circle")}
# Line, colour and width, and the sign for the legend. Each group differs in more than colour.
_LINES = {
    "present": ("solid", "#1c2430", 1.6, "━━━"),
    "probable": ("solid", "#2b6cb0", 1.0, "───"),
    "uncertain": ("dashed", "#7b8794", 0.9, "╌╌╌"),
    "possible": ("dashed", "#2b6cb0", 1.1, "╌╌╌"),
    "unmeasured": ("dashed", "#9aa3ad", 0.6, "╌╌╌"),
    "undecided": ("dotted", "#b45309", 1.3, "·····"),
}


def write(record: Record) -> str:
    """Tools such as DoWhy take any `digraph` for a DAG, whatever its marks. An undirected `graph` is drawn alike."""
    return source(record, directed=is_dag(record))


def losses(record: Record) -> list[str]:
    no_dag = "This is no DAG: its directions are in how the ends are drawn. For DoWhy, export a member."
    return [] if is_dag(record) else [no_dag]


def graphviz() -> ModuleType:
    try:
        import pygraphviz  # slow to import
    except ImportError as error:
        raise InputError(
            f"Graphviz cannot be loaded ({error}). Saving as .html or .dot does without it. On Debian or Ubuntu, "
            "install libexpat1 libglib2.0-0 libx11-6 libxext6 libxrender1."
        ) from error
    return pygraphviz


def source(
    record: Record, positions: Mapping[str, Point] | None = None, remarks: Iterable[str] = (), directed: bool = True
) -> str:
    """`positions` are in points, and `remarks` go into the legend."""
    # Graphviz gives a meaning to some characters of an identifier even in quotes; the label keeps the real name.
    names = renamed(record.variables, lambda name: re.sub(r"[^\w .,/()+-]", "_", name))
    hidden = set(record.hidden)
    kind = SUMMARY_TAG if has_statuses(record) else record.graph
    lines = [
        f'graph [kind={kind}, fontname="Helvetica", fontsize=11, ranksep=0.6, label=<{_legend(record, remarks)}>]',
        'node [shape=box, style="rounded,filled", fillcolor="#f3f5f8", color="#6b7683", fontname="Helvetica"]',
        'edge [dir=both, fontname="Helvetica", fontsize=9]',
    ]
    for name in record.variables:
        label = plain_text(name).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        place = ', pos="{:.0f},{:.0f}"'.format(*positions[name]) if positions else ""
        unseen = ', observed=no, style="rounded,dashed"' if name in hidden else ""
        lines.append(f'"{names[name]}" [label="{label}"{place}{unseen}]')
    opening, link = ("digraph", "->") if directed else ("graph", "--")
    for edge in map(believed, map(as_read, drawn := drawable(record))):
        ends, label = f'"{names[edge.a]}" {link} "{names[edge.b]}"', _label(edge, interval=len(drawn) <= ROOMY)
        lines += (f"{ends} [{_attributes(edge, marks, label)}]" for marks in strokes(edge))
    return opening + " {\n  " + "\n  ".join(lines) + "\n}\n"


def drawable(record: Record) -> list[Edge]:
    """Pairs that are merely not ruled out would bury the others, so the legend counts them."""
    least = _least_drawn(record)
    return [edge for edge in record.edges if not edge.probability or edge.probability["status"] >= least]


def _least_drawn(record: Record) -> float:
    return 0.5 if sum(group_of(edge) != "unexcluded" for edge in record.edges) > CROWDED else UNLIKELY


def read(text: str) -> ForeignGraph:
    """The marks are those that Graphviz would draw, and a variable is named by its label."""
    pygraphviz = graphviz()
    try:
        drawn = pygraphviz.AGraph(string=text)
    except ValueError as error:
        raise InputError("not DOT. Give a file that Graphviz can draw, or name the format.") from error
    kind = drawn.graph_attr.get("kind")
    refuse_summary(kind == SUMMARY_TAG)
    labels = {node: node.attr.get("label") for node in drawn}
    names = {
        node: str(node) if label in (None, "", "\\N") else html.unescape(label.replace("\\\\", "\\"))
        for node, label in labels.items()
    }
    if len(set(names.values())) < len(names):
        raise InputError("two nodes have the same label. Give each its own.")
    hidden = [names[node] for node in drawn if node.attr.get("observed") == "no"]
    graph = ForeignGraph(list(names.values()), kind=kind if kind in READINGS else None, hidden=hidden)
    for edge in drawn.edges_iter():
        heads = edge.attr.get("dir") or ("forward" if drawn.is_directed() else "none")
        at_a = _mark(edge.attr.get("arrowtail"), "<") if heads in ("both", "back") else "-"
        at_b = _mark(edge.attr.get("arrowhead"), ">") if heads in ("both", "forward") else "-"
        graph.edges.append((names[edge[0]], f"{at_a}-{at_b}", names[edge[1]]))
    graph.join_opposite_arrows()
    return graph


def _mark(shape: str | None, arrowhead: str) -> str:
    return {"none": "-", "odot": "o", "dot": "o"}.get(shape or "", arrowhead)


def _label(edge: Edge, *, interval: bool) -> str:
    lines = [size_text(edge.effect, interval=interval) + _SIGN_MARKS.get(edge.effect.sign, "")] if edge.effect else []
    if edge.probability and edge.probability["status"] <= ALL_BUT_CERTAIN:
        lines.append(f"P {probability_text(edge.probability['status'])}")
    return "\\n".join(f" {line}" for line in lines)


def _attributes(edge: Edge, marks: str, label: str) -> str:
    style, colour, width, _ = _LINES[group_of(edge)]
    ends = f"arrowtail={_SHAPES[marks[0]]}, arrowhead={_SHAPES[marks[2]]}"
    ends += f', label="{label}", fontcolor="{colour}"' if label else ""
    ends += f', tooltip="{size_text(edge.effect)}"' if edge.effect else ""
    return f'{ends}, style={style}, color="{colour}", penwidth={width}, status={edge.status}'


def _size_legend(edges: Iterable[Edge]) -> list[str]:
    effects = [edge.effect for edge in edges if edge.effect]
    higher = sorted({f"{name} = {label}" for effect in effects for name, label in (effect.higher or {}).items()})
    said = ["The other number is its size in standard deviations, with any 95% interval in brackets."] * bool(effects)
    meanings = {sign: f"the effect {words}" for sign, words in TURNING.items()}
    meanings["mixed"] = "the studies find opposite signs"
    said += [
        f"{_SIGN_MARKS[sign].strip()}: {meanings[sign]}."
        for sign in sorted({one.sign for one in effects} & {*meanings})
    ]
    return said + [plain_text(f"Signs are for {listed(higher, most=6)}.")] * bool(higher)


def _legend(record: Record, remarks: Iterable[str]) -> str:
    rows = [("", "black", words) for words in (*cautions(record), *remarks)]
    if has_statuses(record):
        groups = {"present", *map(group_of, drawable(record))}
        rows += [
            (sign, colour, ": ".join(group_titles(record)[group]))
            for group, (_, colour, _, sign) in _LINES.items()
            if group in groups
        ]
    if record.posterior:
        rows.append((" ", "black", f"P is the probability of the edge; none means over {ALL_BUT_CERTAIN}."))
        rows += [(" ", "black", words) for words in _size_legend(drawable(record))]
        if left := len(record.edges) - len(drawable(record)):
            words = (
                f"Not drawn: {counted(left, 'pair')} with a probability under {_least_drawn(record)}, but not absent."
            )
            rows.append((" ", "black", words))
    for mark, words in READINGS[record.graph].ends.items():
        sign, name = _END_SIGNS[mark]
        rows.append((sign, "black", f"{name.capitalize()}: {words}"))
    cells = (
        f'<tr><td><font color="{colour}">{sign or "!"}</font></td><td align="left">{html.escape(words)}</td></tr>'
        for sign, colour, words in rows
    )
    return f'<table border="0" cellspacing="0"><tr><td colspan="2" height="14"></td></tr>{"".join(cells)}</table>'
