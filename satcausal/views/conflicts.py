"""Where the studies clash, in words."""

from collections.abc import Sequence

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import counted, listed
from satcausal.records.conflicts import (
    Cause,
    Change,
    Clash,
    ClashGroup,
    Disagreement,
    StudyDissent,
    Suspicion,
    is_knowledge,
)
from satcausal.records.findings import CERTAIN, Finding
from satcausal.records.record import Record
from satcausal.views import legend
from satcausal.views.differences import difference_blocks
from satcausal.views.explanation import Numbered, interventions, reasoning, strength_text
from satcausal.views.sentences import quoted, sentence
from satcausal.views.text import aligned, paragraphs, wrapped

MOST = {"groups": 12, "clashes": 3, "findings": 8, "changes": 6}
_CAUSES: dict[Suspicion, tuple[str, str]] = {
    "knowledge": ("the knowledge may be wrong", "Knowledge always wins, so check {knowledge} against these findings."),
    "undeclared-intervention": (
        "{names} seems cut off from its causes in {study}",
        "Was it set, blocked or badly recorded there? If it was set, declare a hard intervention.",
    ),
    "failed-intervention": (
        "{names} is declared a hard target in {study}, but keeps its links",
        "If the intervention only shifted it, declare it soft.",
    ),
    "strong-intervention": (
        "the intervention on {names} in {study} does more than is declared",
        "A link that other studies find is gone there. If it cuts the target off from its causes, declare it hard.",
    ),
    "off-target": (
        "the intervention in {study} shifts more than its declared target explains",
        "It may act on something other than {names}. If so, declare that too, or give unknown_target = true.",
    ),
    "split": (
        "the studies are split on {names}",
        "Their effects differ by more than chance: compare their conditions.",
    ),
    "swap": ("{names} seem swapped in {study}", "Check the column names of that study."),
    "study": ("{study} disagrees with the other studies", "Check its population, its coding and its measurements."),
    "weak-test": ("a weak test", "Among many tests some go wrong by chance, and a small dependence is easily missed."),
    "unclear": (
        "no single cause stands out",
        "An assumption may fail here: feedback, selection, effects that cancel, or a test that does not suit the data.",
    ),
}
_TABLE_KEY = (
    "Lost: pairs that it finds independent while more studies find them clearly dependent. Gained: the reverse. "
    "Tied: disputed pairs with no majority. Dropped: its findings that were not kept. "
    "Prevailed: other studies' findings that it helped to beat."
)


def conflicts_text(record: Record, found: Disagreement, *, whole: bool = False) -> str:
    most = {} if whole else MOST
    title = f"Dropped: {legend.conflicts_title(record)}, in {counted(len(found.groups), 'group')}."
    blocks = [wrapped([title if record.conflicts else "Dropped: nothing.", *legend.cautions(record)])]
    blocks += difference_blocks(record, found.differences, most.get("groups"))
    if not found.differences or _has_disputes(found.studies):
        blocks += [study_table(found.studies), _suspects(found.studies)]
    shown = found.groups[: most.get("groups")]
    for number, group in enumerate(shown, 1):
        blocks += group_blocks(record, group, f"Group {number}", most)
    if left := len(found.groups) - len(shown):
        blocks.append([f"... and {counted(left, 'more group')}; --all lists them"])
    return paragraphs(blocks)


def cause_words(cause: Cause) -> str:
    words = _CAUSES[cause.kind][0].format(study=cause.study, names=listed(cause.variables))
    return plain_text(f"{words} on {listed(cause.variables)}" if cause.kind == "study" and cause.variables else words)


def claim_words(claim: Finding) -> str:
    a, b = claim.variables
    return f"the edge {a}-{b}" if claim.kind == "joined" else f"{a} {claim.meaning.marks} {b}"


def change_words(changes: Sequence[Change]) -> list[str]:
    """Conclusions that are lost come first."""
    # An edge that comes or goes takes its marks along.
    settled = {frozenset(one.claim.variables) for one in changes if _comes_or_goes(one)}
    telling = [one for one in changes if one.claim.kind == "joined" or frozenset(one.claim.variables) not in settled]
    telling.sort(key=lambda change: (change.now != "present", change.claim.kind != "joined"))
    return [f"{claim_words(change.claim)} from {change.now} to {change.then}" for change in telling]


def study_table(studies: Sequence[StudyDissent]) -> list[str]:
    if not studies:
        return []
    if not _has_disputes(studies):
        return ["No two studies dispute a pair."]
    rows = [("study", "lost", "gained", "tied", "dropped", "prevailed", "")]
    for row in studies:
        counts = len(row.lost), len(row.gained), len(row.tied), row.dropped, row.prevailed
        rows.append((plain_text(row.study), *map(str, counts), "stands out" if row.suspicion else ""))  # type: ignore[arg-type]
    return ["Disagreement by study", *aligned(rows), *wrapped([_TABLE_KEY], "  ")]


def group_blocks(record: Record, group: ClashGroup, name: str, most: dict[str, int]) -> list[list[str]]:
    """Unless all is asked for, a finding that several studies made is shown once."""
    alike: dict[object, list[Clash]] = {}
    for clash in group.clashes:
        alike.setdefault((clash.finding.kind, clash.finding.variables) if most else clash.finding, []).append(clash)
    shown = list(alike.values())[: most.get("clashes")]
    head = f"{name} ({counted(len(group.clashes), 'finding')}). Likely cause: {cause_words(group.cause)}."
    blocks = [wrapped([head, _advice(group)])]
    for first, *others in shown:
        studies = sorted({str(other.finding.study) for other in others})
        also = [f"Likewise dropped in {listed(studies, most=8)}."] if others else []
        blocks.append(_clash(record, first, most) + wrapped(also, "    "))
    if left := len(group.clashes) - sum(map(len, shown)):
        blocks.append([f"  ... and {left:,} more of this group; --all lists them"])
    return blocks


def _has_disputes(studies: Sequence[StudyDissent]) -> bool:
    return any(row.lost or row.gained or row.tied or row.dropped for row in studies)


def _advice(group: ClashGroup) -> str:
    known = {one: None for clash in group.clashes for one in clash.against if is_knowledge(one)}
    return _CAUSES[group.cause.kind][1].format(names=listed(group.cause.variables), knowledge=quoted(list(known)))


def _suspects(studies: Sequence[StudyDissent]) -> list[str]:
    said = []
    for row in studies:
        if row.suspicion:
            pairs = [
                f"{verb} {listed(['-'.join(pair) for pair in pairs], most=5)}"
                for verb, pairs in (("lost", row.lost), ("gained", row.gained))
                if pairs
            ]
            said.append(f"{cause_words(row.suspicion)}: it {'; it '.join(pairs)}. {_CAUSES[row.suspicion.kind][1]}")
    return ["Worth checking", *wrapped(said, "  - ")] if said else []


def _clash(record: Record, clash: Clash, most: dict[str, int]) -> list[str]:
    lines = wrapped([" ".join(filter(None, (sentence(clash.finding), clash.note)))], "  Dropped: ")
    ranked = record.capabilities.basis == "ranked-findings"
    if clash.fits:
        return lines + wrapped(["It fits the kept findings after all: the run had given up on it."], "    ")
    if not clash.against:
        return lines + wrapped(
            ["What it clashes with was not found. More effort or time may find it."] * ranked, "    "
        )
    numbered = Numbered(record, clash.against, clash.argument, whole=not most)
    fewer = "" if clash.minimal or len(clash.against) == 1 else " (fewer may do)"
    lines += [f"    It contradicts{fewer}:", *numbered.lines("      ", whole=not most)]
    said = interventions([clash.finding, *clash.against], record)
    if clash.argument and clash.argument.deductions and (not most or len(clash.against) <= most["findings"]):
        said.append(" ".join(reasoning(clash.argument, numbered, record)))
    said += [*_margin(clash), *_had_it_won(clash, most.get("changes"))] if ranked else []
    lines += wrapped(said, "    ")
    for number, repair in enumerate(clash.repairs or (), 1):
        lines += wrapped([f"give up {quoted(repair)}."], f"    Repair {number}: ")
    return lines + wrapped(["No other repair keeps the knowledge."] * (clash.repairs == ()), "    ")


def _margin(clash: Clash) -> list[str]:
    if clash.finding.strength == CERTAIN:
        return []
    own = f"its own strength is {strength_text(clash.finding.strength)}"
    if clash.margin is None:
        return [f"The margin was not settled with the effort given; {own}."]
    if clash.margin == CERTAIN:
        return [f"It lost to {'knowledge' if any(map(is_knowledge, clash.against)) else 'the design'} alone; {own}."]
    if clash.margin < 0:
        return [f"It lost although a finding against it is weaker, by {strength_text(-clash.margin)}; {own}."]
    return [f"It lost by a margin of {strength_text(clash.margin, clash.exact_margin)}; {own}."]


def _had_it_won(clash: Clash, most: int | None) -> list[str]:
    if clash.overturned is None:
        return ["What would change had it won was not worked out with the effort given."]
    said = [f"Had it won, this would give way: {quoted(clash.overturned)}."]
    if clash.changes is None:
        return said
    if not clash.changes:
        return [*said, f"No conclusion {'nearby ' if clash.nearby_only else ''}would change."]
    words = change_words(clash.changes)
    return [*said, f"{'Nearby, that' if clash.nearby_only else 'That'} would turn {listed(words, most=most)}."]


def _comes_or_goes(change: Change) -> bool:
    return change.claim.kind == "joined" and "absent" in (change.now, change.then)
