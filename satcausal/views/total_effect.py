"""A total effect, in words."""

from collections.abc import Sequence

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import listed
from satcausal.records.posterior import LIKELY
from satcausal.records.total_effect import Account, Contrast, Estimate, Link, StudyEstimate, TotalEffect
from satcausal.views.probable import probability_text
from satcausal.views.sizes import disagreement_words, interval_text, intervals_text, numbers_text
from satcausal.views.text import aligned, paragraphs, rest_of, wrapped

MOST_ROWS, LEAST_SHOWN, LEAST_QUOTED = 20, 0.05, 0.2


def effect_text(effect: TotalEffect, *, whole: bool = False) -> str:
    first, *others = effect.contrasts
    most = None if whole else MOST_ROWS
    blocks = [wrapped(_answer(effect, first))]
    if others:
        each = [f"{contrast_label(effect, one)}: {_value(one)}" for one in effect.contrasts[:most]]
        blocks.append(["Each contrast", *wrapped(each, "  - "), *rest_of(len(effect.contrasts), most)])
    if first.by_study:
        numbers = intervals_text([(one.estimate, one.low, one.high) for one in first.by_study])
        rows = [(plain_text(one.study), own, _how(one)) for one, own in zip(first.by_study, numbers, strict=True)]
        said = disagreement_words(first.heterogeneity, first.log_p)
        title = f"By study, for {contrast_label(effect, first)}" if others else "By study"
        blocks.append([plain_text(title), *aligned(rows[:most]), *rest_of(len(rows), most), *wrapped(said, "  ")])
    if first.links:
        blocks.append(["The arrows chained, in standard deviations", *aligned(list(map(_link, first.links)))])
    accounts = [one for one in first.accounts if whole or one.probability >= LEAST_SHOWN or _widens(one, first)]
    if len(accounts) > 1 or not first.identified:
        said = [f"{one.probability:.0%}: {_account(effect, one)}." for one in accounts or first.accounts[:3]]
        blocks.append(["What the sampled graphs say", *wrapped(said, "  - ")])
    if not first.identified:
        blocks.append(["What would help", *wrapped(_remedies(effect, first), "  - ")])
    elif first.method != "no-path":
        blocks.append(wrapped([_assumption(first)]))
    blocks.append(["Notes", *wrapped(effect.notes, "  - ")] if effect.notes else [])
    return paragraphs(blocks)


def contrast_label(effect: TotalEffect, contrast: Contrast) -> str:
    cause = effect.cause if contrast.level is None else f"{contrast.level} against {contrast.reference}"
    return cause if contrast.outcome_level is None else f"{cause} on {effect.outcome} = {contrast.outcome_level}"


def change_words(effect: TotalEffect, contrast: Contrast) -> tuple[str, str, str]:
    """What is changed, what follows, and its unit, if that needs saying."""
    unit = "standard deviation" if contrast.in_deviations else "unit"
    cause = f"one more {unit} of {effect.cause}"
    if contrast.level is not None:
        cause = f"{effect.cause} = {contrast.level} in place of {contrast.reference}"
    if contrast.outcome_level is not None:
        return cause, f"the probability of {effect.outcome} = {contrast.outcome_level}", ""
    return cause, effect.outcome, " standard deviations" * contrast.in_deviations


def _answer(effect: TotalEffect, contrast: Contrast) -> list[str]:
    title, (cause, outcome, unit) = f"The effect of {effect.cause} on {effect.outcome}", change_words(effect, contrast)
    chance = (
        f"The probability that {effect.cause} causes {effect.outcome} at all is {probability_text(effect.probability)}."
    )
    if contrast.identified and contrast.method == "no-path":
        return [f"{title} is 0: the graphs have no causal path, and a direct effect is ruled out.", chance]
    closing = [*_bend(effect, contrast), chance]
    if contrast.low is None or contrast.high is None:
        return [f"{title} is not identified: {_OBSTACLES[contrast.method]}.", *_best_case(effect, contrast), *closing]
    if contrast.estimate is None:
        low, high = numbers_text(contrast.low, contrast.high)
        span = f"Between them, {cause} changes {outcome} by {low} to {high}{unit}."
        if sum(one.probability for one in contrast.accounts if not one.has_path) >= LIKELY:
            return [f"{title} is not identified, but most graphs have no causal path.", span, *closing]
        return [f"{title} is not identified: the probable graphs disagree.", span, *closing]
    estimate, low, high = numbers_text(contrast.estimate, contrast.low, contrast.high)
    unit += " on average" * bool(contrast.halves)
    said = [f"{title}: {cause} changes {outcome} by {estimate}{unit} (95% interval {low} to {high})."]
    said += [*_about_signs(contrast), *_about_width(contrast), *closing[:-1]]
    if contrast.in_deviations:
        said.append("The studies give no common unit.")
    elif contrast.standardised and contrast.level is None and contrast.outcome_level is None:
        said.append(f"In standard deviations that is {_interval(contrast.standardised)}.")
    return [*said, f"Found by {_method(contrast.method, contrast.adjustment or ())}.", chance]


def _about_signs(contrast: Contrast) -> list[str]:
    if contrast.sign == "mixed":
        return ["That is an average of opposite effects: some studies clearly find it positive, and others negative."]
    own = contrast.by_study
    agree = len(own) > 1 and (all(one.low > 0 for one in own) or all(one.high < 0 for one in own))
    if agree and contrast.low is not None and contrast.high is not None and contrast.low < 0 < contrast.high:
        return [f"Every study finds it {contrast.sign}, though the interval of their average holds 0."]
    return []


def _widens(account: Account, contrast: Contrast) -> bool:
    """Whether it is a rival of the first, which the interval was stretched to cover."""
    first, own = contrast.accounts[0].value, account.value
    if first is None or own is None or contrast.estimate is None or contrast.low is None or contrast.high is None:
        return False
    return contrast.low <= own.estimate <= contrast.high and not first.low <= own.estimate <= first.high


def _about_width(contrast: Contrast) -> list[str]:
    first, rivals = contrast.accounts[0], [one for one in contrast.accounts if _widens(one, contrast)]
    if not rivals or first.value is None:
        return []
    share = sum(one.probability for one in rivals)
    return [
        f"The interval also covers the other answers of {share:.0%} of the graphs. The commonest answer is "
        f"{_interval(first.value)}."
    ]


def _bend(effect: TotalEffect, contrast: Contrast) -> list[str]:
    if not contrast.halves:
        return []
    low, high = map(_interval, contrast.halves)
    return [f"The line is not straight: its slope is {low} below the median of {effect.cause}, and {high} above it."]


def _best_case(effect: TotalEffect, contrast: Contrast) -> list[str]:
    if (found := _likeliest_value(contrast)) is None or found.value is None:
        return []
    cause, outcome, unit = change_words(effect, contrast)
    return [f"By {found.probability:.0%} of the graphs, {cause} changes {outcome} by {_interval(found.value)}{unit}."]


def _likeliest_value(contrast: Contrast) -> Account | None:
    """Not one that few graphs give, which would only be quoted out of context."""
    return next(
        (one for one in contrast.accounts if one.has_path and one.value and one.probability >= LEAST_QUOTED), None
    )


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
        back = f", as {effect.outcome} causes {effect.cause}" * account.backwards
        return f"no causal path leads from {effect.cause} to {effect.outcome}{back}"
    if account.value is not None:
        arrows = listed([f"{link.cause} --> {link.outcome}" for link in account.links], most=5)
        how = f"chaining {arrows}" if arrows else _method(account.method, account.adjustment)
        missed = "" if account.has_path else "no causal path, but one that they missed would come to "
        return f"{missed}{_interval(account.value)}, by {how}"
    if account.method == "confounded":
        return f"a hidden common cause is in the way, such as one of {listed(account.variables)}"
    return f"no study allows the adjustment, and none gives the arrow {' --> '.join(account.variables)}"


def _remedies(effect: TotalEffect, contrast: Contrast) -> list[str]:
    said, cause = [], effect.cause
    unconfounded = (
        f"Knowledge that rules hidden causes out: `exogenous`, if nothing causes {cause}, or `no_confounders`."
    )
    for account in (one for one in contrast.accounts if one.probability >= LEAST_SHOWN):
        if account.method == "confounded":
            said += [unconfounded, f"Measuring what is behind {listed(account.variables)}."]
        elif account.method == "unmeasured":
            names = listed([cause, effect.outcome, *account.adjustment], most=15)
            said.append(f"One study without an intervention or a fixed variable that measures {names}.")
        elif account.backwards:
            said.append(f"Knowledge of which of {cause} and {effect.outcome} comes first: `tiers`.")
        elif not account.has_path and account.probability < 1 - LEAST_SHOWN:
            said.append(unconfounded)
    if (
        len(
            {
                one.adjustment
                for one in contrast.accounts
                if one.value and one.has_path and one.probability >= LEAST_SHOWN
            }
        )
        > 1
    ):
        said.append(f"Knowledge of which variables come before {cause}, and which after: `tiers`.")
    return [*dict.fromkeys(said), f"If {cause} can be set, a trial that randomises it and measures {effect.outcome}."]


def _assumption(contrast: Contrast) -> str:
    if contrast.method == "randomised":
        return "This is the average effect among the people or units that were randomised."
    return "This takes the effects to be straight lines, and the sampled graphs to hold all the hidden causes."


def _value(contrast: Contrast) -> str:
    if contrast.estimate is None or contrast.low is None or contrast.high is None:
        best = _likeliest_value(contrast)
        quoted = f"; {_interval(best.value)} by {best.probability:.0%} of the graphs" if best and best.value else ""
        return f"not identified{quoted}"
    return interval_text(contrast.estimate, contrast.low, contrast.high)


def _interval(value: Estimate) -> str:
    return interval_text(value.estimate, value.low, value.high)
