"""From one data set to what a local learner says of it, by name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from satcausal import __version__
from satcausal.core.errors import InputError, unknown
from satcausal.core.options import DEFAULT_ALPHA, TESTING, Testing, honoured, pick, plain_values
from satcausal.core.run import Run
from satcausal.independence.base import IndependenceTest
from satcausal.learners.local.equivalent import knowing_copies, tie_star
from satcausal.learners.local.methods import CAPABILITIES, Capabilities
from satcausal.learners.local.patterns import Claim
from satcausal.learners.local.scores import ScoreTest
from satcausal.learners.local.search import LocalSearch
from satcausal.learners.local.y_structures import with_score
from satcausal.learners.single_study import SingleStudy
from satcausal.records.local import Blanket, CausalPair, CausalPairs, EquivalentBlankets, LocalStructure, Neighbours

SHARED_OPTIONS = (*TESTING, "time_limit", "progress")
ASKING_NOTHING = (("jobs", 1), ("knowledge", None))
"""Every method honours these values."""
CUTS = {
    "rows": "Some tests were undecidable (too few rows, or variables that determine each other), and removed nothing.",
    "depth": "Some conditioning sets were too large or too many to try. Set max_depth to go further.",
    "time": "The time ran out, so the answer is partial and may hold false members. Raise time_limit.",
}


def split_options(options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The shared keywords, and the rest."""
    own = plain_values(options)
    shared = {name: own.pop(name) for name in SHARED_OPTIONS if name in own}
    return shared, {name: value for name, value in own.items() if (name, value) not in ASKING_NOTHING}


class LocalInquiry:
    """One method from one of the tables, opened on one data set. Ask it what that table's methods answer."""

    def __init__(
        self,
        data: Any,
        method: str,
        table: Mapping[str, Callable[..., Any]],
        options: dict[str, Any],
        targets: Sequence[str] = (),
    ) -> None:
        self.method, self.learner = method, pick(method, table)
        shared, own = split_options(options)
        self.uses = uses = CAPABILITIES.get(method, Capabilities())
        if not uses.tests and (refused := shared.keys() & set(TESTING) - {"max_depth"}):
            raise InputError(f"The method {method!r} uses a score, not tests. Leave out {', '.join(sorted(refused))}.")
        if uses.allows_for_width and shared.get("alpha") is None and not isinstance(data, IndependenceTest):
            shared["alpha"] = DEFAULT_ALPHA
        is_shared = "threshold" in own and uses.tests
        threshold = own.pop("threshold") if is_shared else 0
        self.own = honoured(method, self.learner, own)
        testing, _ = Testing.split(shared)
        run = Run(shared.get("time_limit"), shared.get("progress"))
        single = SingleStudy.open(data, testing, local=True, targets=targets).with_threshold(threshold)
        test, self.study, self.notes = single.test, single.study, list(single.notes)
        self.search = LocalSearch(test, run, testing.max_depth, self.study.data if self.study else None)
        self._tests_before = test.count
        self._settings = {"test": test.name, "alpha": test.alpha, "max_depth": testing.max_depth}
        self._settings |= {
            "time_limit": shared.get("time_limit"),
            "min_rows_per_cell": testing.min_rows_per_cell,
            "argue": testing.argue,
        } | ({"threshold": threshold} if threshold else {})

    def blankets(self, targets: Iterable[str] | None) -> dict[str, Blanket]:
        names = self.search.test.names if targets is None else list(targets)
        found = self.learner(self.search, list(map(self.position, names)), **self.own)
        return {
            name: Blanket(
                target=name,
                variables=self.named(members),
                neighbours=None if spouses is None else self.named(set(members) - set(spouses)),
                spouses=None if spouses is None else self.named(spouses),
                undecided=self.named(undecided),
                **self.account(),
            )
            for name, (members, undecided, spouses) in zip(names, found, strict=True)
        }

    def neighbours(self, target: str) -> Neighbours:
        ((members, undecided, _),) = self.learner(self.search, [self.position(target)], **self.own)
        return Neighbours(
            target=target, variables=self.named(members), undecided=self.named(undecided), **self.account()
        )

    def structure(self, target: str) -> LocalStructure:
        found = self.learner(self.search, self.position(target), **self.own)
        names, cut = self.search.test.names, self.study.cut if self.study else ()
        for other in found.marks:  # nothing causes a hard target, hidden or not
            if (target in cut) != (names[other] in cut):
                found.marks[other] = "-->" if target in cut else "<--"
        self.notes += [
            f"The tests disagree on the direction between {target} and {name}." for name in self.named(found.disputed)
        ]

        def having(marks: str) -> list[str]:
            return self.named(other for other in found.marks if found.marks[other] == marks)

        return LocalStructure(
            target=target,
            variables=self.named(found.marks),
            parents=having("<--"),
            children=having("-->"),
            undirected=self.named(other for other, marks in found.marks.items() if marks not in ("<--", "-->")),
            marks={names[other]: found.marks[other] for other in sorted(found.marks)} if found.hidden else None,
            undecided=self.named(found.undecided),
            explored=found.explored,
            **self.account(),
        )

    def equivalent_blankets(self, target: str, max_blankets: int) -> EquivalentBlankets:
        found, ended = tie_star(knowing_copies(self.search), self.position(target), self.learner, max_blankets)
        if not ended:
            self.notes.append(f"The search stopped at {len(found)} blankets, and there may be more.")
        self._settings |= {"base": self.method, "max_blankets": max_blankets}
        account = self.account()
        account |= {"method": "tie-star", "complete": account["complete"] and ended}
        return EquivalentBlankets(target=target, blankets=list(map(self.named, found)), **account)

    def causal_pairs(self) -> CausalPairs:
        tested = self.search
        scored = with_score(tested) if self.uses.score else tested
        best: dict[tuple[int, int], Claim] = {}
        for claim in self.learner(*([tested, scored] if self.uses.tests and self.uses.score else [scored]), **self.own):
            if claim[:2] not in best or (claim.posterior or 0) > (best[claim[:2]].posterior or 0):
                best[claim[:2]] = claim
        if isinstance(scored.test, ScoreTest) and tested.data is not None:
            tested.test.count += scored.test.count
            self._settings |= {"score": scored.test.name}
            if not self.uses.tests:
                self._settings |= {"test": scored.test.name, "alpha": None}
            if scored.test.rows < tested.data.rows:
                self.notes.append(f"The score used the {scored.test.rows:,} rows that have no missing value.")
        names = tested.test.names
        claims = [
            CausalPair(names[cause], names[effect], tuple(self.named(because)), posterior, denied)
            for _, (cause, effect, because, posterior, denied) in sorted(best.items())
        ]
        return CausalPairs(claims=claims, **self.account())

    def position(self, target: str) -> int:
        names = self.search.test.names
        if not isinstance(target, str):
            raise InputError(f"The target is {target!r}. Give the name of one column, as text.")
        if target in names:
            return names.index(target)
        if self.study and target in (*self.study.constant, *self.study.fixed, *self.study.left_out):
            reason = self.study.left_out.get(target, "constant")
            raise InputError(f"The target {target!r} cannot be tested ({reason}). Choose a column of values that vary.")
        raise unknown("variable", target, names, "target")

    def named(self, positions: Iterable[int]) -> list[str]:
        return [self.search.test.names[position] for position in sorted(positions)]

    def account(self) -> dict[str, Any]:
        """The fields that every `LocalRecord` has."""
        search = self.search
        return {
            "method": self.method,
            "complete": "time" not in search.cut_by,
            "tests": search.test.count - self._tests_before,
            "seconds": round(search.run.seconds, 3),
            "settings": self._settings | self.own,
            "version": __version__,
            "notes": [*self.notes, *(note for cause, note in CUTS.items() if cause in search.cut_by)],
        }
