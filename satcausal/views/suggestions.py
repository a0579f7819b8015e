"""Advice on the next study, as text and JSON."""

import json
from collections.abc import Sequence

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import counted, listed
from satcausal.core.saving import Format
from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges
from satcausal.records.result_file import plain
from satcausal.records.suggestions import Advice, Suggestion
from satcausal.views.sentences import statement
from satcausal.views.text import note_lines, paragraphs, wrapped

FORMAT = 1
_MOST_CLAIMS = 4
_QUESTIONS = {
    "causes": "Does {} cause {}, directly or not?",
    "edge": "Is {} a direct cause of {}?",
    "confounded": "Do {} and {} have a hidden common cause?",
    "joined": "Are {} and {} joined by an edge?",
}
_OBSERVED = {
    "adjacent": "{0} and {1} stay dependent, whichever other measured variables are adjusted for",
    "separated": "{0} and {1} are independent, as they are or given other measured variables",
    "collider": "{1} is a collider between {0} and {2}",
    "non-collider": "{1} is no collider between {0} and {2}",
}
_OBSERVED_OF_A_PAIR = {"adjacent": "{0} and {1} are dependent", "separated": "{0} and {1} are independent"}
_BASELINES = "This is about the tests within a study. Comparing an experiment with a baseline may say more."
_LEGEND = [
    'Each "if" is proved by the solver, given the findings kept so far and a study large enough to test reliably.',
    "The counts come from a sample of the graphs that still fit. They rank studies, and are not probabilities.",
]


def headline(advice: Advice) -> str:
    what = "it" if advice.question else f"any of the {counted(advice.open_claims, 'open claim')}"
    if advice.verdict == "nothing-open":
        answer = f"Already settled: {statement(advice.question)}." if advice.question else "No claim is open."
        return f"{answer} No study is needed."
    if advice.verdict == "more-rows":
        count = counted(len(advice.doubtful), "claim is", "claims are")
        words = f"{'It is' if advice.question else count} open for want of rows, not of a new design."
    elif advice.verdict == "impossible":
        words = f"No allowed study can settle {what}, however it comes out."
    elif advice.verdict == "ranked":
        words = "These studies could settle it." if advice.question else "The best studies found"
        words += "" if advice.question else f" for the {counted(advice.open_claims, 'open claim')}"
    else:
        words = f"No allowed study was found that would settle {what}. That does not prove that there is none."
    asked = _QUESTIONS[advice.question.kind].format(*advice.question.variables) if advice.question else ""
    return plain_text(f"{asked} {words}".strip())


def as_text(advice: Advice, *, whole: bool = False) -> str:
    """Unless `whole`, long lists are cut short, and the outcomes and notes are left out."""
    blocks = [wrapped(headline(advice))]
    if advice.verdict not in ("nothing-open", "more-rows"):
        blocks[0] += wrapped(_limits(advice))
    if not advice.complete:
        blocks[0].append("INCOMPLETE: what is said stands, but more time or effort may find a better study.")
    for number, suggestion in enumerate(advice.suggestions, 1):
        blocks.append(_study(number, suggestion, bool(advice.question), whole))
    if advice.doubtful:
        blocks.append(wrapped(_doubts(advice)))
    if advice.twins:
        blocks.append(_twins(*advice.twins))
    if (advice.twins or advice.verdict == "impossible") and advice.settings["manipulable"]:
        blocks.append([_BASELINES])
    if advice.suggestions:
        blocks.append(_LEGEND)
    if whole:
        blocks.append(note_lines(advice.notes))
    return paragraphs(blocks)


def as_json(advice: Advice) -> str:
    stored = {"format": FORMAT} | plain(advice)
    for entry, suggestion in zip(stored["suggestions"], advice.suggestions, strict=True):
        entry |= {"expected": suggestion.expected, "sure": suggestion.sure}
    return json.dumps(stored, ensure_ascii=False) + "\n"


FORMATS = {
    ".json": Format(as_json),
    ".txt": Format(lambda advice: as_text(advice, whole=True) + "\n"),
}


def _limits(advice: Advice) -> str:
    settings = advice.settings
    measurable, manipulable = settings["measurable"], settings["manipulable"]
    among = "them" if manipulable == measurable else listed(manipulable, most=6)
    randomised = f"up to {settings['max_targets']} of {among}" if manipulable else "none"
    return f"Allowed: measure up to {settings['panel_size']} of {len(measurable)} variables; randomise {randomised}."


def _doubts(advice: Advice) -> str:
    pairs = list(dict.fromkeys("-".join(sorted(claim.variables)) for claim in advice.doubtful))
    some = "this" if advice.verdict == "more-rows" else counted(len(advice.doubtful), "further claim")
    return (
        f"The findings would settle {some}, but the data are too weak for the fit to agree. Repeat the studies on more "
        f"rows, above all for {listed(pairs, most=_MOST_CLAIMS)}."
    )


def _study(number: int, study: Suggestion, asked: bool, whole: bool) -> list[str]:
    design = f"Randomise {listed(study.intervene)}; measure" if study.intervene else "Observe"
    lines = wrapped(f"{number}. {design} {listed(study.measure)}.", hang=3)
    counts = study.counts
    sample = counted(len(counts), "sampled graph")
    if not any(counts):
        worth = f"A long shot: some outcome would help, but none of {sample} leads to it."
    elif not asked:
        worth = f"Settles {study.expected:.1f} claims on average, and {min(counts)} to {max(counts)}, in {sample}."
    else:
        worth = "Settles it, however it comes out." if study.sure else f"Settles it in {sum(counts)} of {sample}."
    lines += wrapped(worth, "   ")
    for reading in study.readings:
        lines += wrapped(f"If {_observed(reading.premise, study)},", "   ", 3)
        lines += wrapped(f"then {_claims(reading.then, None if whole else _MOST_CLAIMS)}.", "      ")
    if asked and any(counts) and not all(outcome.settles for outcome in study.outcomes):
        lines += wrapped("Some outcomes were not shown to settle it.", "   ")
    for place, outcome in enumerate(study.outcomes if whole else (), 1):
        total = f" of {len(study.outcomes)}" if study.all_outcomes else ""
        lines += wrapped(f"Outcome {place}{total}, in {outcome.graphs} of {sample}", "   ")
        lines += wrapped(f"Finds: {_observed(outcome.findings, study)}.", "      ", 2)
        lines += wrapped(f"Settles: {_claims(outcome.settles, None) or 'nothing that could be shown'}.", "      ", 2)
    return lines


def _observed(findings: Sequence[Finding], study: Suggestion) -> str:
    wording = _OBSERVED_OF_A_PAIR if len(study.measure) == 2 else _OBSERVED
    return "; and ".join(wording[finding.kind].format(*finding.variables) for finding in findings)


def _claims(claims: Sequence[Finding], most: int | None) -> str:
    """A pair without any edge is named once, not for each kind of edge."""
    apart = {frozenset(claim.variables) for claim in claims if claim.kind == "not-joined"}
    words = [statement(one) for one in claims if one.kind == "not-joined" or frozenset(one.variables) not in apart]
    if most and len(words) > most + 1:
        words[most:] = [f"and {len(words) - most} more"]
    return "; ".join(words)


def _twins(yes: NamedEdges, no: NamedEdges) -> list[str]:
    lines = wrapped(
        "These two graphs fit the findings, and every allowed study would find the same independences in both. "
        "If either is the truth, no number of such studies will settle the question."
    )
    for title, edges in (
        ("Only where the answer is yes", [edge for edge in yes if edge not in no]),
        ("Only where it is no", [edge for edge in no if edge not in yes]),
        ("In both", [edge for edge in yes if edge in no]),
    ):
        lines += wrapped(f"{title}: {', '.join(map(' '.join, edges)) or 'no edge'}", "  ", 2)
    return lines
