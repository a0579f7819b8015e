"""Effects that differ between studies, in words."""

from collections.abc import Sequence

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import counted, few_of, listed
from satcausal.records.conflicts import Difference
from satcausal.records.record import Record
from satcausal.views.sizes import interval_text
from satcausal.views.text import aligned, wrapped

MOST_STUDIES, MOST_PAIRS = 8, 4


def difference_blocks(record: Record, differences: Sequence[Difference], most: int | None) -> list[list[str]]:
    blocks = [
        [*wrapped([difference_sentence(record, one)], "  - "), *_estimates(record, one, whole=most is None)]
        for one in differences[:most]
    ]
    if blocks:
        blocks[0].insert(0, f"Effects that differ between studies ({len(differences):,}), in standard deviations")
    if left := len(differences) - len(blocks):
        blocks.append([f"  ... and {counted(left, 'more difference')}; --all lists them"])
    return blocks


def difference_sentence(record: Record, found: Difference) -> str:
    names, studies, others = listed(found.variables), few_of(found.studies), few_of(found.others)
    either = "" if found.outvoted else " No majority says which side is the odd one."
    if found.kind == "reversed":
        return (
            f"{names} seems coded the other way round in {studies} than in {others}: {len(found.pairs)} of its edges "
            f"flip.{either} Check the column, and use `recode` if it is so."
        )
    if found.kind == "opposite":
        remedy = "Their other edges keep their signs, so this is no matter of coding: compare the studies' conditions."
        if found.or_reversed:
            remedy = (
                f"No other edge tells whether the effect differs or {listed(found.or_reversed, 'or')} is coded the "
                "other way round: check that first."
            )
        return f"{names} go together with the opposite sign in {studies} than in {others}.{either} {remedy}"
    cut = [bool({*at.cut} & {*found.variables}) for at in record.studies if at.name in found.studies + found.others]
    remedy = "A hidden cause may bias those that did not randomise. " * (any(cut) and not all(cut))
    return (
        f"The edge between {names} has another size in {studies} than in {others}. "
        f"{remedy}Compare their populations and measurements."
    )


def _estimates(record: Record, found: Difference, *, whole: bool) -> list[str]:
    rows = []
    for pair in found.pairs[: None if whole else MOST_PAIRS]:
        edge = record.edge_between(*pair)
        assert edge and edge.effect
        own = sorted(edge.effect.by_study, key=lambda one: one.study not in found.studies)
        for place, one in enumerate(own[: None if whole else MOST_STUDIES]):
            label = "" if place else plain_text("-".join(pair))
            rows.append((f"    {label}", plain_text(one.study), interval_text(one.size, one.low, one.high)))
    return aligned(rows)
