"""The least loss, and what the graphs that reach it share, from clingo."""

import re
from collections.abc import Iterator, Sequence

from satcausal.core.run import Run
from satcausal.integrators.weighted.clingo_process import MODEL, Output, Program, run_clingo
from satcausal.integrators.weighted.problem import Costs, Feature, Problem, Witness, model_facts, weight_facts
from satcausal.records.record import Status, status_of

_FEATURE = re.compile(r"(has|lacks)\((\w+)\((\d+),(\d+)\)\)")


class Optimum:
    """The state of a search: the `best` graph so far, which loses `upper`, and a `lower` bound on every graph's loss.

    The search cuts the graphs into parts. Once it has `finished`, the `parts` kept hold the optimal graphs, no others.
    """

    def __init__(self, problem: Problem, costs: Costs) -> None:
        self.problem, self.costs = problem, costs
        self.best: Witness | None = None
        self.lower = sum(map(min, costs.if_connected, costs.if_separated))
        self.upper = sum(map(max, costs.if_connected, costs.if_separated))
        self.finished = False
        self.parts: list[Program] = []
        self._facts = list(model_facts(problem, costs.questions))

    def offer(self, witness: Witness) -> int:
        loss = self.costs.of(witness)
        if loss < self.upper or self.best is None:
            self.best, self.upper, self.parts = witness, loss, []
        return loss

    def plain(self, most: int, settled: Sequence[str] = ()) -> Program:
        """The loss as the statements give it."""
        return Program(("loss", "quartets"), [*weight_facts(self.costs), *settled], most)

    def search_all(self, run: Run) -> None:
        if self.search(self.plain(self.upper), self.upper, run):
            self.finish()

    def search(self, part: Program, most: int, run: Run) -> bool | None:
        """Whether the part has a graph within its limit, which stands for a loss of `most`; None on a time-out."""
        output = self._run(part, "opt", ["--configuration=crafty"], run, "#show has/1. #show connected/1.")
        loss = self.offer(self._witness(output.models[-1])) if output.models else None
        if output.finished and loss == self.upper:
            self.parts.append(part._replace(most=part.most - (most - self.upper)))
        return loss is not None if output.finished else None

    def finish(self) -> None:
        self.finished, self.lower = True, self.upper

    def statuses(self, run: Run) -> dict[Feature, Status]:
        """Over the optimal graphs. Only a finished search for both sides shows that a feature is settled."""
        assert self.finished and self.best
        features = self.problem.features()
        seen = {(feature, feature in self.best.features) for feature in features}
        unseen: bool | None = False
        for done, part in enumerate(self.parts):
            run.report("Comparing the optimal graphs", done, len(self.parts))
            output = self._run(part, "enum", ["--enum-mode=brave"], run, "", "features")
            seen.update(_features(output.models[-1] if output.models else []))
            unseen = unseen if output.finished else None
        return {one: status_of((one, True) in seen or unseen, (one, False) in seen or unseen) for one in features}

    def graphs(self, limit: int, run: Run) -> Iterator[Witness]:
        """Up to `limit` optimal graphs of each part. Parts may overlap, by the readings of constant columns."""
        for part in self.parts:
            output = self._run(part, "enum", [f"--models={limit}", "--project"], run, "#show has/1.")
            yield from map(self._witness, output.models)

    def _run(self, part: Program, mode: str, options: Sequence[str], run: Run, show: str, *more: str) -> Output:
        options = [f"--opt-mode={mode},{part.most}", *options]
        return run_clingo([*MODEL, *part.encodings, *more], [*self._facts, *part.facts, show], options, run)

    def _witness(self, atoms: Sequence[str]) -> Witness:
        numbers = (atom.removeprefix("connected(")[:-1] for atom in atoms if atom.startswith("connected("))
        connected = frozenset(self.costs.questions[int(number)] for number in numbers)
        return Witness(frozenset(feature for feature, _ in _features(atoms)), connected)


def _features(atoms: Sequence[str]) -> Iterator[tuple[Feature, bool]]:
    for side, kind, a, b in _FEATURE.findall(" ".join(atoms)):
        yield Feature(kind, int(a), int(b)), side == "has"
