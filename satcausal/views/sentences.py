"""Findings and numbers in a researcher's words."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import listed
from satcausal.records.findings import BY_DESIGN, CONTEXT_PREFIX, Finding, Kind
from satcausal.records.record import Conflict

_WORDING: dict[Kind, str] = {
    "adjacent": "{x} and {y} stay dependent whichever measured variables are adjusted for",
    "separated": "{x} and {y} are independent{given}",
    "collider": "{z} causes neither {x} nor {y} (a collider between them)",
    "non-collider": "{z} causes {x} or {y} (no collider between them)",
    "dependent": "{x} and {y} are dependent{given}",
    "independent": "{x} and {y} are independent{given}",
    "causes": "{x} causes {any}, directly or not",
    "does-not-cause": "{x} does not cause {any}, directly or not",
    "edge": "{x} is a direct cause of {y}",
    "no-edge": "{x} is not a direct cause of {y}",
    "confounded": "{x} and {y} have a hidden common cause",
    "not-confounded": "{x} and {y} have no hidden common cause",
    "joined": "{x} and {y} are joined by an edge",
    "not-joined": "{x} and {y} are not joined by any edge",
    "exogenous": "nothing causes {x}, and it shares no hidden cause",
    "unconfounded": "{x} shares no hidden cause",
    "acts-only-on": "{x} acts directly on nothing but {all}",
    "acts-through": "{x} acts directly only on what {any} acts on",
}
_SHIFTS: dict[Kind, str] = {
    "adjacent": "{y} shifts whichever measured variables are adjusted for",
    "separated": "{y} does not shift{given}",
    "dependent": "{y} shifts{given}",
    "collider": "{y} shifts only once {z} is adjusted for, so {z} does not cause {y}",
    "non-collider": "{y} shifts unless {z} is adjusted for, so {z} causes {y}",
}
_WITHOUT_OTHERS: dict[Kind, str] = dict.fromkeys(("acts-only-on", "acts-through"), "{x} acts on nothing")


def sentence(finding: Finding) -> str:
    """The finding with its origin and its test, safe for a terminal."""
    if finding.study is not None:
        origin = f"In {finding.study}, "
    elif finding.source == BY_DESIGN:
        origin = "By design, "
    else:
        origin = f"By the knowledge given ({finding.source}), " if finding.source else ""
    words = statement(finding)
    if not origin and finding.kind == "exogenous":
        words = words[0].upper() + words[1:]
    test = "; ".join(_evidence(finding))
    return plain_text(f"{origin}{words}{f' [{test}]' if test else ''}.")


def gist(finding: Finding) -> tuple[object, ...]:
    """What several studies' findings share if they say the same."""
    ends = finding.variables
    variables = min(ends, ends[::-1]) if finding.meaning.about in ("inducing-path", "connection", "triple") else ends
    return (
        finding.kind,
        variables,
        finding.given if finding.meaning.about == "connection" or finding.kind == "separated" else (),
    )


def shared_sentence(finding: Finding, also_in: Sequence[str]) -> str:
    """One study's finding and test, with the other studies that found the same. A pooled test is one test."""
    said, origin = sentence(finding), plain_text(f"In {finding.study}, ")
    if not also_in or finding.study is None:
        return said
    if finding.pooled > len({*also_in}):
        studies = plain_text(listed(sorted({finding.study, *also_in}), most=4))
        return f"In {studies}, {said.removeprefix(origin)}"
    others = plain_text(listed(sorted(set(also_in)), most=4))
    return f"{origin}and likewise in {others}, {said.removeprefix(origin)}"


def narrowed(finding: Finding, ends: Collection[str]) -> Finding:
    """A tier bars hundreds of effects in one finding; the reader wants the one at hand."""
    cause, *effects = finding.variables
    at_hand = [name for name in effects if name in ends]
    return replace(finding, variables=(cause, *at_hand)) if finding.kind == "does-not-cause" and at_hand else finding


def statement(finding: Finding) -> str:
    """What the finding says, as a clause without its origin or test."""
    x, *others = finding.variables
    wording = _WORDING[finding.kind] if others else _WITHOUT_OTHERS.get(finding.kind, _WORDING[finding.kind])
    if _is_shift(finding):
        wording = _SHIFTS[finding.kind]
    z, y = (others[0], others[-1]) if others else ("", "")
    parts = {"any": listed(others, "or"), "all": listed(others), "given": _given(finding.given)}
    return plain_text(wording.format(x=x, y=y, z=z, **parts))


def conflict_sentence(conflict: Conflict, *, reason: bool = True) -> str:
    """The dropped finding with its note, and with `reason`, the gist of what it is known to contradict."""
    lost_to = f"It contradicts {quoted(conflict.against, most=2)}." if reason and conflict.against else ""
    doubt = "" if conflict.proven else "The solver gave up on it; it is not shown to clash."
    return " ".join(filter(None, (sentence(conflict.finding), lost_to, plain_text(conflict.note), doubt)))


def quoted(findings: Sequence[Finding], most: int = 4) -> str:
    """Those that say the same are named once, with all their studies."""
    origins: dict[str, list[str]] = {}
    for finding in findings:
        origin = finding.study or (BY_DESIGN if finding.source == BY_DESIGN else "knowledge")
        origins.setdefault(statement(finding), []).append(origin)
    said = [f'"{words}" ({", ".join(sorted(studies))})' for words, studies in origins.items()]
    return plain_text(listed(said, most=most))


def p_value(log_p: float) -> str:
    """Two digits, also where the number itself would underflow."""
    if log_p > math.log(1e-3) or not math.isfinite(log_p):
        return f"{math.exp(min(log_p, 0)):.2g}"
    exponent, fraction = divmod(log_p / math.log(10), 1)
    if (digits := round(10**fraction, 1)) == 10:
        exponent, digits = exponent + 1, 1
    return f"{digits:g}e{int(exponent)}"


def _is_shift(finding: Finding) -> bool:
    return finding.kind in _SHIFTS and finding.variables[0].startswith(CONTEXT_PREFIX)


def _given(names: Sequence[str]) -> str:
    return f" given {listed(names)}" if names else ""


def _evidence(finding: Finding) -> list[str]:
    parts = []
    if finding.kind == "adjacent" and finding.log_p is not None:
        parts.append(f"weakest test{_given(finding.given) or ' unadjusted'}")
    elif finding.kind == "not-joined" and finding.log_p is not None:
        parts.append(f"independent{_given(finding.given)}")
    elif finding.meaning.about == "triple" and _is_shift(finding):
        parts.append(f"no shift{_given(finding.given) or ' unadjusted'}")
    elif finding.meaning.about == "triple" and (finding.log_p is not None or finding.given):
        parts.append(f"{listed(finding.tested_pair)} are independent{_given(finding.given)}")
    if finding.log_p is not None:
        parts.append(f"p = {p_value(finding.log_p)}")
    if finding.n is not None:
        parts.append(f"n = {finding.n:,}")
    if finding.pooled > 1:
        parts.append(f"pooled over {finding.pooled} studies")
    if finding.limited:
        parts.append("not every set could be tried")
    return parts
