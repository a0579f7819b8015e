"""The sentences that answer a question about one claim, before any findings are listed."""

from satcausal.records.explanation import Reason
from satcausal.records.findings import Finding
from satcausal.records.posterior import LIKELY, SURE, Posterior
from satcausal.records.record import Record, Status
from satcausal.views.edge_filter import is_summary
from satcausal.views.legend import effect_beyond
from satcausal.views.probable import probability_text
from satcausal.views.sentences import statement

_OF_FITTING_GRAPHS: dict[Status, str] = {
    "present": "It holds in every graph that fits the findings kept.",
    "absent": "It holds in no graph that fits the findings kept.",
    "possible": "It holds in some of the graphs that fit, but not in all.",
    "undecided": "",
}


def verdict(record: Record, reason: Reason) -> list[str]:
    head = f'"{statement(reason.claim)}": {reason.status}'
    gloss = _OF_FITTING_GRAPHS[reason.status] if is_summary(record) else ""
    if record.posterior is None or reason.probability is None:
        return [f"{head}. {gloss}"]
    if reason.withheld:
        would = "force it" if reason.withheld == "present" else "rule it out"
        gloss = f"The findings kept would {would}, but the fit withholds that: {_doubt(record.posterior, reason)}."
    elif reason.status == "possible":
        leaning = (
            "probable" if reason.probability >= LIKELY else "improbable" if 1 - reason.probability >= LIKELY else ""
        )
        gloss = f"It is {leaning}, but not {'proved' if leaning == 'probable' else 'ruled out'}." if leaning else gloss
    return [f"{head}, with probability {probability_text(reason.probability)}. {gloss}", _bound(reason)]


def _doubt(posterior: Posterior, reason: Reason) -> str:
    a, b = reason.claim.variables
    share = posterior.share(reason.claim)
    if reason.withheld == "present":
        return f'"present" needs a probability of {SURE}' if share < SURE else "the best graph lacks it"
    if 1 - share < SURE:
        return f'"absent" needs a probability of {1 - SURE:.2f} or less'
    if 1 - posterior.share(Finding("joined", (a, b))) < SURE and reason.largest_effect is not None:
        return f"an edge between {a} and {b} is not improbable enough"
    if reason.claim.kind == "causes" and (a, b) in posterior.contrasts:
        return f"an experiment on {a} moved {b}"
    if posterior.largest_effect(a, b) > posterior.negligible and reason.largest_effect is not None:
        return f'"absent" needs the data to rule out a partial correlation above {posterior.negligible:g}'
    if posterior.largest_effect(a, b) > 1:
        return f"the data set no bound on a direct link between {a} and {b}"
    return "the best graph has it" if share else f"a direct link between {a} and {b} is not ruled out"


def _bound(reason: Reason) -> str:
    if reason.largest_effect is None or (reason.claim.kind == "causes" and reason.status == "present"):
        return ""
    if reason.status == "absent" or not reason.largest_effect:
        return f"The data rule out {effect_beyond(reason.largest_effect)}."
    return f"The data leave room for a direct link with a partial correlation of up to {reason.largest_effect:g}."
