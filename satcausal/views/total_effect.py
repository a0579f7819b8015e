"""A total effect, in words."""

from collections.abc import Sequence

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import listed
from satcausal.records.total_effect import Account, Contrast, Estimate, Link, StudyEstimate, TotalEffect
from satcausal.views.sizes import disagreement_words, interval_text, numbers_text
from satcausal.views.text import aligned, wrapped

MOST_ROWS, LEAST_SHOWN = 20, 0.05


def effect_text(effect: TotalEffect, *, whole: bool = False) -> str:
    first, *others = effect.contrasts
    most = None if whole else MOST_ROWS
    blocks = [wrapped(_answer(effect, first))]
    if others:
        each = [(plain_text(contrast_label(effect, one)), _value(one)) for one in effect.contrasts[:most]]
        blocks.append(["Each contrast", *aligned(each), *_rest(effect.contrasts, most)])
    if first.by_study:
        rows = [
            (plain_text(one.study), interval_text(one.estimate, one.low, one.high), _how(one)) for one in first.by_study
        ]
        said = disagreement_words(first.heterogeneity, first.log_p)
        blocks.append(["By study", *aligned(rows[:most]), *_rest(rows, most), *wrapped(said, "  ")])
    if first.links:
        blocks.append(["The arrows chained, in standard deviations", *aligned(list(map(_link, first.links)))])
    accounts = [one for one in first.accounts if whole or one.probability >= LEAST_SHOWN]
    if len(accounts) > 1 or not first.identified:
        said = [f"{one.probability:.0%}: {_account(effect, one)}." for one in accounts or first.accounts[:3]]
        blocks.append(["What the sampled graphs say", *wrapped(said, "  - ")])
    if not first.identified:
        blocks.append(["What would help", *wrapped(_remedies(effect, first), "  - ")])
    elif first.method != "no-path":
        blocks.append(wrapped([_assumption(first)]))
    blocks.append(["Notes", *wrapped(effect.notes, "  - ")] if effect.notes else [])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def contrast_label(effect: TotalEffect, contrast: Contrast) -> str:
    cause = effect.cause if contrast.level is None else f"{contrast.level} against {contrast.reference}"
    return cause if contrast.outcome_level is None else f"{cause} on {effect.outcome} = {contrast.outcome_level}"


def change_words(effect: TotalEffect, contrast: Contrast) -> tuple[str, str]:
    """What is changed, and what follows."""
    unit = "standard deviation" if contrast.in_deviations else "unit"
    cause = f"one more {unit} of {effect.cause}"
    if contrast.level is not None:
        cause = f"{effect.cause} = {contrast.level} in place of {contrast.reference}"
    if contrast.outcome_level is not None:
        return cause, f"the probability of {effect.outcome} = {contrast.outcome_level}"
    return cause, f"{effect.outcome}, in standard deviations," if contrast.in_deviations else effect.outcome


def _answer(effect: TotalEffect, contrast: Contrast) -> list[str]:
    title, (cause, outcome) = f"The effect of {effect.cause} on {effect.outcome}", change_words(effect, contrast)
    chance = f"The probability that {effect.cause} causes {effect.outcome} at all is {effect.probability:.2f}."
    if contrast.identified and contrast.method == "no-path":
        return [f"{title} is 0: the graphs have no causal path, and a direct effect is ruled out.", chance]
    if contrast.low is None or contrast.high is None:
        return [f"{title} is not identified: {_OBSTACLES[contrast.method]}.", *_best_case(effect, contrast), chance]
    if contrast.estimate is None:
        low, high = numbers_text(contrast.low, contrast.high)
        span = f"Between them, {cause} changes {outcome} by {low} to {high}."
        return [f"{title} is not identified: the probable graphs disagree.", span, chance]
    estimate, low, high = numbers_text(contrast.estimate, contrast.low, contrast.high)
    said = [f"{title}: {cause} changes {outcome} by {estimate} (95% interval {low} to {high})."]
    if contrast.in_deviations:
        said.append("The studies give no common unit.")
    elif contrast.standardised and contrast.level is None and contrast.outcome_level is None:
        said.append(f"In standard deviations that is {_interval(contrast.standardised)}.")
    return [*said, f"Found by {_method(contrast.method, contrast.adjustment or ())}.", chance]


def _best_case(effect: TotalEffect, contrast: Contrast) -> list[str]:
    found = next((one for one in contrast.accounts if one.method != "no-path" and one.value), None)
    if found is None or found.value is None or found.probability < LEAST_SHOWN:
        return []
    cause, outcome = change_words(effect, contrast)
    return [f"By {found.probability:.0%} of the graphs, {cause} changes {outcome} by {_interval(found.value)}."]


_OBSTACLES = {
    "confounded": "a hidden common cause may be in the way",
    "unmeasured": "no study has all that is needed",
    "no-path": "the graphs have no causal path, but no study can bound the effect",
}


def _method(method: str, adjustment: Sequence[str]) -> str:
    if method == "chain":
        return "chaining the arrows of the causal paths, each from the studies that give it"
    if method == "randomised":
        return "a randomised contrast" + (f", adjusted for {listed(adjustment)}" if adjustment else "")
    return f"adjusting for {listed(adjustment)}" if adjustment else "a plain comparison, as nothing needs adjusting for"


def _how(own: StudyEstimate) -> str:
    parts = ["randomised"] * own.randomised + [f"adjusted for {listed(own.adjustment, most=6)}"] * bool(own.adjustment)
    parts += [f"in its own units {_interval(own.own_units)}"] if own.own_units else []
    return plain_text("; ".join(parts) or "unadjusted")


def _link(link: Link) -> tuple[str, ...]:
    studies = listed([one.study for one in link.by_study], most=4)
    return plain_text(f"{link.cause} --> {link.outcome}"), _interval(link.size), plain_text(f"from {studies}")


def _account(effect: TotalEffect, account: Account) -> str:
    if account.method == "no-path":
        return f"no causal path leads from {effect.cause} to {effect.outcome}"
    if account.value is not None:
        arrows = listed([f"{link.cause} --> {link.outcome}" for link in account.links], most=5)
        how = f"chaining {arrows}" if arrows else _method(account.method, account.adjustment)
        return f"{_interval(account.value)}, by {how}"
    if account.method == "confounded":
        return f"a hidden common cause is in the way, such as one of {listed(account.variables)}"
    return f"no study allows the adjustment, and none gives the arrow {' --> '.join(account.variables)}"


def _remedies(effect: TotalEffect, contrast: Contrast) -> list[str]:
    said = [f"A trial that randomises {effect.cause}, if that can be done, and measures {effect.outcome}."]
    for account in (one for one in contrast.accounts if one.probability >= LEAST_SHOWN):
        if account.method == "confounded":
            said.append(f"Measuring what is behind {listed(account.variables)}.")
            said.append("Knowledge that rules hidden causes out: `exogenous` or `no_confounders`.")
        elif account.method == "unmeasured":
            names = listed([effect.cause, effect.outcome, *account.adjustment], most=15)
            said.append(f"One study that observes {names} together.")
        elif account.method == "no-path" and account.probability < 1 - LEAST_SHOWN:
            said.append("Knowledge of what comes first: `tiers`.")
    return said


def _assumption(contrast: Contrast) -> str:
    if contrast.method == "randomised":
        return "This is the average effect among the people or units that were randomised."
    return "This takes the effects to be straight lines, and the sampled graphs to hold all the hidden causes."


def _value(contrast: Contrast) -> str:
    if contrast.estimate is None or contrast.low is None or contrast.high is None:
        first = contrast.accounts[0]
        return "not identified" + (f"; {_interval(first.value)} by {first.probability:.0%}" if first.value else "")
    return interval_text(contrast.estimate, contrast.low, contrast.high)


def _interval(value: Estimate) -> str:
    return interval_text(value.estimate, value.low, value.high)


def _rest(rows: Sequence[object], most: int | None) -> list[str]:
    return [f"  ... and {len(rows) - most:,} more; --all lists them"] if most and len(rows) > most else []
