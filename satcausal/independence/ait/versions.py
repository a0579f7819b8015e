"""The three ways to find an argument that overturns a result."""

import heapq
from functools import cache
from itertools import count, product

from satcausal.graphs.bitsets import bitset
from satcausal.independence.ait.arguments import EVEN, Argument, KnowledgeBase
from satcausal.independence.ait.axioms import AXIOMS, SINGLE_MOVES, Claim, derivations, parse

DEPTH = 3
"""An argument this many attacks away from the question is accepted unchallenged."""


class Approximate:
    """A short dialogue of one-step arguments.

    An argument applies one rule to test results about the question's own variables, with sides no wider. So the
    work for one test does not grow with the number of variables.
    """

    most_variables = None

    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base
        self._rules = parse(SINGLE_MOVES)
        self._arguments: dict[Claim, list[Argument]] = {}

    def against(self, result: Argument) -> Argument | None:
        """The accepted argument that overturns a test's result, if there is one."""
        return self._accepted_for(result.claim.denied(), result.doubt, 1)

    def _accepted_for(self, claim: Claim, bound: int, depth: int) -> Argument | None:
        """The strongest accepted argument for the claim whose doubt is below the bound."""
        if claim.independent and bound <= self._base.least_doubt_of_independence:
            return None
        for argument in self._arguments_for(claim):
            if argument.doubt >= bound:
                break
            targets = (claim, *(premise.claim for premise in argument.premises))
            attackers = (self._accepted_for(target.denied(), argument.doubt, depth + 1) for target in targets)
            if depth == DEPTH or not any(attackers):
                return argument
        return None

    def _arguments_for(self, claim: Claim) -> list[Argument]:
        if claim not in self._arguments:
            found = [own] if (own := self._base.support(claim)) else []
            for rule, premises in derivations(self._rules, claim, claim.x | claim.y | claim.z):
                if all(premise.width <= claim.width for premise in premises):
                    parts = [part for premise in premises if (part := self._base.support(premise))]
                    if len(parts) == len(premises):
                        found.append(Argument.by(rule, parts, claim))
            self._arguments[claim] = sorted(found, key=lambda argument: argument.doubt)
        return self._arguments[claim]


class TopDown:
    """The exact answer, from only the arguments that bear on the question.

    Chains backwards from a claim. Each call seeks a stronger argument than its caller, so the recursion ends.
    """

    most_variables = 6

    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base
        rules = parse(AXIOMS)
        self._derivations = cache(lambda claim: list(derivations(rules, claim, base.variables)))
        self._accepted: dict[Claim, Argument] = {}
        self._searched_below: dict[Claim, float] = {}

    def against(self, result: Argument) -> Argument | None:
        """The accepted argument that overturns a test's result, if there is one."""
        return self._strongest_accepted(result.claim.denied(), result.doubt)

    def _strongest_accepted(self, claim: Claim, bound: int) -> Argument | None:
        """Among the arguments for the claim whose doubt is below the bound."""
        if bound > self._searched_below.get(claim, self._least_doubt(claim)) and claim.denied() not in self._accepted:
            best = self._strongest_from_accepted_parts(claim, bound)
            if best and not self._strongest_accepted(claim.denied(), self._base.to_beat(best)):
                self._accepted[claim] = best
            self._searched_below[claim] = float("inf") if best else bound
        found = self._accepted.get(claim)
        return found if found and found.doubt < bound else None

    def _strongest_from_accepted_parts(self, claim: Claim, bound: int) -> Argument | None:
        best = None
        if (own := self._base.support(claim)) and own.doubt < bound:
            best, bound = own, own.doubt
        for rule, premises in self._derivations(claim):
            slack = bound - 1 - sum(map(self._least_doubt, premises))
            parts = []
            # Independences first: they use up slack, which keeps a dependence from chasing its own tail.
            for premise in sorted(premises, key=lambda premise: not premise.independent):
                slack += self._least_doubt(premise)
                if not (part := self._strongest_accepted(premise, slack)):
                    break
                slack -= part.doubt
                parts.append(part)
            else:
                best = Argument.by(rule, parts, claim)
                bound = best.doubt
        return best

    def _least_doubt(self, claim: Claim) -> int:
        """No rule concludes an independence without starting from one."""
        return self._base.least_doubt_of_independence if claim.independent else 0


class Exact:
    """The accepted arguments, built from the strongest down.

    Only a preferred argument attacks, so one pass in order of preference reaches the least fixed point.

    An argument is accepted if its parts are, and no accepted one has denied its conclusion. Of the accepted
    arguments for one claim only the first is kept, since it does whatever the others could.
    """

    most_variables = 8

    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base
        self._rules = parse(AXIOMS)
        self._accepted: dict[Claim, Argument] = {}
        self._waiting: list[tuple[int, int, Argument]] = []
        self._arrival = count()

    def against(self, result: Argument) -> Argument | None:
        """The accepted argument that overturns a test's result, if there is one."""
        if not self._accepted:
            self._test_everything()
        while result.claim not in self._accepted and result.claim.denied() not in self._accepted:
            _, _, argument = heapq.heappop(self._waiting)
            if argument.claim not in self._accepted and argument.claim.denied() not in self._accepted:
                self._accept(argument)
        return self._accepted.get(result.claim.denied())

    def _test_everything(self) -> None:
        for places in product(range(4), repeat=self._base.variables.bit_count()):
            x, y, z = (bitset(i for i, place in enumerate(places) if place == part) for part in range(3))
            if 0 < x < y and (result := self._base.result(Claim(x, y, z, True))):
                self._offer(result)

    def _offer(self, argument: Argument) -> None:
        if argument.doubt < EVEN:
            preference = argument.doubt + self._base.to_beat(argument)
            heapq.heappush(self._waiting, (preference, next(self._arrival), argument))

    def _accept(self, argument: Argument) -> None:
        accepted = self._accepted
        accepted[argument.claim] = argument
        # The premises that would deny this claim cannot all hold: if all but one do, that one fails.
        for rule, premises in derivations(self._rules, argument.claim.denied(), self._base.variables):
            unsettled = [premise for premise in premises if premise not in accepted]
            if len(unsettled) == 1 and (conclusion := unsettled[0].denied()) not in accepted:
                held = [accepted[premise] for premise in premises if premise in accepted]
                self._offer(Argument.by(rule, [*held, argument], conclusion))
