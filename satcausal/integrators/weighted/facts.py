"""A problem as facts for the encodings."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from satcausal.graphs.bitsets import members
from satcausal.integrators.weighted.problem import Costs, Problem, Question


def model_facts(problem: Problem, questions: Sequence[Question]) -> Iterator[str]:
    """The nodes, knowledge and regimes, and the questions, numbered in order. No text of the user's is in them."""
    yield f"node(0..{problem.size - 1})."
    yield from (f"{switch}." for switch, on in asdict(problem.graphs).items() if on)
    for claim in problem.knowledge:
        for feature, wanted in problem.demands(claim):
            yield f"{'required' if wanted else 'forbidden'}({feature})."
    regimes = {setting: number for number, setting in enumerate(sorted({one.setting for one in questions}))}
    for setting, number in regimes.items():
        yield f"regime({number})."
        yield from (f"cut({number},{node})." for node in members(setting.cut))
        yield from (f"constant({number},{node})." for node in members(setting.constant))
    for given in sorted({one.given for one in questions}):
        yield from (f"member({given},{node})." for node in members(given))
    for number, (setting, x, y, given) in enumerate(questions):
        yield f"question({number},{regimes[setting]},{x},{y},{given})."


def weight_facts(costs: Costs) -> Iterator[str]:
    for relation, weights in (("independent", costs.if_connected), ("dependent", costs.if_separated)):
        yield from (f"{relation}({number},{weight})." for number, weight in enumerate(weights) if weight)


def plain_program(problem: Problem, costs: Costs) -> str:
    """All the input of `weighted.lp`."""
    from clingo import String  # it knows how to quote; the solver itself runs in another process

    lines = [
        f"% Facts for satcausal's encodings/weighted.lp. Divide clingo's optimum by {costs.scale:g} for the loss.",
        *(f"name({node},{String(name)})." for node, name in enumerate(problem.variables)),
        *model_facts(problem, costs.questions),
        *weight_facts(costs),
    ]
    return "\n".join(lines) + "\n"
