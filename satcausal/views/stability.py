"""How firm the claims are, in words."""

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import counted, listed
from satcausal.records.stability import LeftOut, Recurrence, Stability
from satcausal.views.conflicts import change_words, claim_words
from satcausal.views.text import aligned, paragraphs, wrapped

MOST_ROWS = 60
OFTEN = 0.2
"""An edge that the result does not claim is shown if this share of the resamples does."""


def stability_text(found: Stability, *, whole: bool = False) -> str:
    joined = [one for one in found.claims if one.claim.kind == "joined"]
    claimed = {frozenset(one.claim.variables) for one in joined if one.status == "present"}
    marks = [
        one
        for one in found.claims
        if one.claim.kind != "joined" and one.status in ("present", "absent") and {*one.claim.variables} in claimed
    ]
    rivals = [one for one in joined if one.status != "present" and one.present >= OFTEN]
    head = [f"Stability of {found.method}"]
    if found.resamples:
        head[0] += f" over {counted(found.resamples, 'resample')} of {found.settings['fraction']:.0%} of the rows"
    head += ["INCOMPLETE: some runs stopped before everything was settled."] * (not found.complete)
    blocks = [
        head,
        _table("Present edges", [one for one in joined if one.status == "present"], whole)
        or ["No edge is present with all the rows."] * bool(joined),
        _table("What is settled about their direction", marks, whole),
        _table("Not claimed, but present in some resamples", rivals, whole),
        ["Without each study", *wrapped((_left_out(one, whole) for one in found.left_out), "  - ")]
        * bool(found.left_out),
        wrapped(["Fewer rows settle less, so the shares are cautious. They are not probabilities."] * bool(joined)),
    ]
    return paragraphs(blocks)


def _table(title: str, claims: list[Recurrence], whole: bool) -> list[str]:
    """The least stable first, so that a cut list keeps what the reader must know."""
    shown = sorted(claims, key=lambda one: one.share)[: None if whole else MOST_ROWS]
    rows = [("", "all rows", "present", "possible", "absent")]
    for one in shown:
        shares = f"{one.present:.0%}", f"{one.possible:.0%}", f"{one.absent:.0%}"
        rows.append((plain_text(claim_words(one.claim)), one.status, *shares))
    rest = [f"  ... and {len(claims) - len(shown):,} steadier ones; --all lists them"] * (len(claims) > len(shown))
    return [f"{title} ({len(claims):,})", *aligned(rows), *rest] if claims else []


def _left_out(left: LeftOut, whole: bool) -> str:
    if left.changes is None:
        return f"{left.study}: not known ({left.error})."
    return f"{left.study}: {listed(change_words(left.changes), most=None if whole else 6) or 'nothing changes'}."
