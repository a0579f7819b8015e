"""The summary for the terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import listed
from satcausal.records.record import FIELDS, Edge, Record, strongest_first
from satcausal.views import legend
from satcausal.views.edge_filter import grouped, has_statuses, is_summary, is_undersold
from satcausal.views.probable import believed, probability_text
from satcausal.views.sentences import conflict_sentence
from satcausal.views.sizes import size_remarks, size_text

WIDTH = 110
_WIDEST_COLUMN = 32
_MOST = {"present": 200, "uncertain": 40, "possible": 40, "unmeasured": 15, "undecided": 15, "sentences": 5}
_SAVE = "save the result as .txt or .html to see them"
_COLUMNS = (
    "The numbers are the probabilities of any edge, of each direction, and of a hidden common cause, which may stand "
    'beside an arrow. "Proved" has the marks that the findings kept also force, in every graph that fits them.'
)
_SIZES = (
    '"Size" is by how many standard deviations one end moves with one of the other, with its 95% interval. For two '
    "labels it is of the one named, and for more categories it is a partial correlation, without a sign."
)


def summary(record: Record, *, whole: bool = False) -> str:
    """Long lists are cut short, and the notes left to the caller, unless `whole`."""
    most = {} if whole else _MOST
    blocks = [wrapped([legend.headline(record), legend.tests_sentence(record), *legend.cautions(record)])]
    groups = grouped(record)
    if record.posterior:
        blocks.append(_probable(record, "probable", groups["present"] + groups["probable"], most.get("present")))
        if groups["uncertain"]:
            blocks.append(_probable(record, "uncertain", groups["uncertain"], most.get("uncertain")))
    else:
        shown = (group for group, edges in groups.items() if edges or group == "present")
        blocks += [_edges(record, group, groups[group], most.get(group)) for group in shown]
    blocks += [
        wrapped([legend.unexcluded_sentence(record), legend.absent_sentence(record), *legend.further_results(record)]),
        _dropped(record, most.get("sentences")),
        _section("Overturned", record.overturned, most.get("sentences")),
        _legend(record),
        _section("Assumed", record.assumptions),
        _section("Notes", record.notes if whole else ()),
    ]
    return paragraphs(blocks)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Indented columns. One very long cell does not push the other rows apart."""
    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    return [
        "".join(
            f"  {cell}{' ' * (width - cell_len(cell))}" for cell, width in zip(row, widths, strict=True) if width
        ).rstrip()
        for row in rows
    ]


def _edges(record: Record, group: str, edges: list[Edge], most: int | None) -> list[str]:
    title, gloss = legend.group_titles(record)[group]
    heading = f"{title} ({len(edges):,}): {gloss}" if has_statuses(record) else f"Edges ({len(edges):,})"
    rows = []
    for edge in edges[:most]:
        support = edge.support.get("status")
        firmness = "" if support is None else f"support {legend.support_text(support, record)}"
        backing = "" if group == "unmeasured" else legend.backing(edge)
        remark = f"({legend.meaning(edge, record.graph)})" if is_undersold(edge) else ""
        rows.append((plain_text(edge.a), edge.marks, plain_text(edge.b), firmness, backing, remark))
    return [heading, *(aligned(rows) or ["  none"]), *rest_of(len(edges), most, _SAVE)]


def _probable(record: Record, group: str, edges: list[Edge], most: int | None) -> list[str]:
    title, gloss = legend.group_titles(record)[group]
    rows: list[Sequence[str]] = [("", "", "", " edge", "  -->", "  <--", "  <->", "proved", "size", "")]
    for edge in edges[:most]:
        assert edge.probability
        chances = (probability_text(edge.probability[field]).rjust(5) for field in FIELDS)
        proved = edge.marks if edge.status == "present" else "undecided" if edge.status == "undecided" else ""
        size = size_text(edge.effect) if edge.effect else ""
        remarks = size_remarks(edge.effect) if edge.effect else ["never measured together"] * (not edge.together)
        remark = plain_text("; ".join(remarks))
        rows.append((plain_text(edge.a), believed(edge).marks, plain_text(edge.b), *chances, proved, size, remark))
    return [
        f"{title} ({len(edges):,}): {gloss}",
        *(aligned(rows) if edges else ["  none"]),
        *rest_of(len(edges), most, _SAVE),
    ]


def _dropped(record: Record, most: int | None) -> list[str]:
    if not record.conflicts:
        return ["Dropped: nothing."] if is_summary(record) and record.complete else []
    conflicts = strongest_first(record.conflicts)
    lines = [f"Dropped: {legend.conflicts_title(record)}"]
    if len(record.studies) > 1:
        counts = [f"{count:,} from {study}" for study, count in legend.conflicts_by_study(conflicts)]
        lines += wrapped([f"{listed(counts, most=5)}. The strongest:"], "  ")
    lines += wrapped(map(conflict_sentence, conflicts[:most]), "  - ") + rest_of(len(conflicts), most, _SAVE)
    return lines + wrapped([legend.conflicts_hint(record)], "  ")


def _legend(record: Record) -> list[str]:
    lines = [f"  A {marks} B  {words}" for marks, words in legend.edge_legend(record)]
    remarks = [legend.support_sentence(record), legend.inseparable_sentence(record)]
    if record.posterior:
        remarks = [_COLUMNS, _SIZES * any(edge.effect for edge in record.edges), legend.probability_sentence(record)]
    if any(edge.status != "present" for edge in record.edges):
        remarks.insert(0, "The marks of an edge that is not certain say what it is like if it exists.")
    return ["How to read this", *lines, *wrapped(remarks, "  ")] if lines else []


def _section(title: str, sentences: Sequence[str], most: int | None = None) -> list[str]:
    return [title, *wrapped(sentences[:most], "  - "), *rest_of(len(sentences), most, _SAVE)] if sentences else []


def wrapped(sentences: str | Iterable[str], bullet: str = "", hang: int = 0) -> list[str]:
    """Further lines start `hang` columns beyond the bullet."""
    indent = " " * (len(bullet) + hang)
    wrapper = textwrap.TextWrapper(WIDTH, bullet, indent, break_long_words=False, break_on_hyphens=False)
    each = [sentences] if isinstance(sentences, str) else sentences
    return [line for words in each for line in wrapper.wrap(plain_text(words))]


def rest_of(count: int, most: int | None, remedy: str = "--all lists them") -> list[str]:
    """The line that closes a list which was cut short."""
    return [f"  ... and {count - most:,} more; {remedy}"] if most is not None and count > most else []


def note_lines(notes: Iterable[str]) -> list[str]:
    return [f"Note: {plain_text(note)}" for note in notes]


def paragraphs(blocks: Iterable[Sequence[str]]) -> str:
    return "\n\n".join("\n".join(block) for block in blocks if block)
