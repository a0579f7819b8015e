"""SLPR: rules that narrow the direct causes of a system with no hidden common causes.

The outline is that of Danks (Discovery Science 2002); the rules are our reconstruction. They are sound, but do not
find all that can be found. Where the studies clash they set the claim aside, and do not give up.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from satcausal.core.errors import InputError
from satcausal.core.run import Run
from satcausal.graphs.bitsets import bitset, members
from satcausal.graphs.equivalent_mags import possible_effects
from satcausal.graphs.mixed_graph import MixedGraph, Pair
from satcausal.graphs.separation import descendants, has_inducing_path
from satcausal.records.findings import Finding
from satcausal.records.record import Conflict, FourStatuses, Regime, Status


def ancestry_findings(pag: MixedGraph, names: Sequence[str], study: str) -> Iterator[Finding]:
    """What a study's PAG says of ancestry, which holds of the whole system too."""
    for a, within_reach in enumerate(possible_effects(pag)):
        yield from (Finding("causes", (names[a], names[b]), study, strength=0.0) for b in members(pag.children[a]))
        if out_of_reach := (1 << pag.size) - 1 & ~within_reach:
            yield Finding("does-not-cause", (names[a], *(names[b] for b in members(out_of_reach))), study, strength=0.0)


class Deductions:
    """All that the rules conclude. The matrices are Boolean, with the cause as the row.

    Attributes
    ----------
    allowed
        The direct causes that are not ruled out.
    sure
        The pairs that have an edge.
    opens
        For a direct cause that was ruled out because it would undo a separation, that separation.
    needed_by
        For a sure pair, the finding that nothing else explains.
    """

    def __init__(
        self, variables: Sequence[str], studies: Sequence[Regime], findings: Sequence[Finding], run: Run
    ) -> None:
        self.variables = variables
        self.node = {name: node for node, name in enumerate(variables)}
        self._hidden = {study.name: ~bitset(self._nodes(study.measured)) for study in studies}
        itself = np.eye(len(variables), dtype=bool)
        self._causes, self._barred = itself.copy(), itself.copy()
        self._permitted, self._disputed = ~itself, np.zeros_like(itself)
        self.sure = np.zeros_like(itself)
        self.opens: dict[Pair, Finding] = {}
        self.needed_by: dict[Pair, Finding] = {}
        self.conflicts: list[Conflict] = []
        self._take_knowledge([finding for finding in findings if finding.study is None])
        self._barred_by_knowledge = self._barred.copy()
        tested = [finding for finding in findings if finding.study is not None]
        self._separations = self._take_separations([finding for finding in tested if finding.kind == "separated"])
        self._take_ancestry(tested)
        self._adjacencies = [finding for finding in tested if finding.kind == "adjacent"]
        self.allowed = self._permitted.copy()
        while self._apply_rules(run) and not run.expired:
            pass
        self.finished = not run.expired

    def statuses(self, a: int, b: int) -> FourStatuses:
        open_status: Status = "possible" if self.finished else "undecided"

        def directed(cause: int, effect: int) -> Status:
            if not self.allowed[cause, effect]:
                return "absent"
            return "present" if self.sure[a, b] and not self.allowed[effect, cause] else open_status

        either = "present" if self.sure[a, b] else open_status if self.allowed[a, b] or self.allowed[b, a] else "absent"
        return either, directed(a, b), directed(b, a), "absent"

    def causes(self, a: int, b: int) -> Status:
        if self._causes[a, b]:
            return "present"
        barred = self._barred_by_knowledge if self._disputed[a, b] else self._barred
        if barred[a, b] or not descendants(self._graph(), 1 << a) >> b & 1:
            return "absent"
        return "possible" if self.finished else "undecided"

    def _nodes(self, names: Sequence[str]) -> list[int]:
        return [self.node[name] for name in names]

    def _take_knowledge(self, knowledge: Sequence[Finding]) -> None:
        for finding in knowledge:
            a, *others = self._nodes(finding.variables)
            if finding.kind == "does-not-cause":
                self._barred[a, others] = True
            elif finding.kind == "no-edge":
                self._permitted[a, others] = False
            elif finding.kind == "not-joined":
                self._permitted[a, others] = self._permitted[others, a] = False
        for finding in knowledge:
            a, b = self._nodes(finding.variables[:2])
            if finding.kind in ("causes", "edge") and not self._add_cause(a, b):
                raise InputError(f"The knowledge contradicts itself about {' and '.join(finding.variables)}. Mend it.")
            if finding.kind == "edge":
                self._keep(a, b, finding)
        self._close_barred()
        self._permitted &= ~self._barred

    def _take_separations(self, separations: Sequence[Finding]) -> list[Finding]:
        kept = []
        for finding in separations:
            a, b = self._nodes(finding.variables)
            if self.sure[a, b]:
                self.conflicts.append(Conflict(finding, (self.needed_by[a, b],)))
            else:
                self._permitted[a, b] = self._permitted[b, a] = False
                kept.append(finding)
        return kept

    def _take_ancestry(self, tested: Sequence[Finding]) -> None:
        """Knowledge wins. Where one study has a cause that another rules out, neither is believed."""
        claimed = [finding for finding in tested if finding.kind == "causes"]
        pairs = {finding.variables for finding in claimed}
        denials: dict[tuple[str, ...], Finding] = {}
        for finding in tested:
            for other in finding.variables[1:] if finding.kind == "does-not-cause" else ():
                pair = finding.variables[0], other
                a, b = self._nodes(pair)
                if self._causes[a, b] or pair in pairs:
                    denials[pair] = Finding("does-not-cause", pair, finding.study, strength=0.0)
                    if self._causes[a, b]:
                        self.conflicts.append(Conflict(denials[pair], note="The knowledge says otherwise."))
                else:
                    self._barred[a, b] = True
        for finding in claimed:
            a, b = self._nodes(finding.variables)
            if self._causes[a, b]:
                continue
            if denial := denials.get(finding.variables):
                self.conflicts.append(Conflict(finding, (denial,), note="Neither is used."))
            elif not self._add_cause(a, b):
                self.conflicts.append(Conflict(finding, note="It clashes with what else is known of the causal order."))

    def _add_cause(self, a: int, b: int) -> bool:
        block = np.ix_(self._causes[:, a], self._causes[b])
        if self._barred[block].any() or self._causes[b, a]:
            return False
        self._causes[block] = True
        return True

    def _close_barred(self) -> None:
        """If a does not cause c, then no effect of a causes any cause of c."""
        backwards = self._causes.T.astype(np.float32)
        self._barred = backwards @ self._barred @ backwards > 0

    def _apply_rules(self, run: Run) -> bool:
        """One round. True if it learned a new ancestry, from which more may follow."""
        self._close_barred()
        self.allowed &= ~self._barred | self._disputed
        for finding in self._separations:
            if run.expired:
                return False
            x, y = self._nodes(finding.variables)
            self._protect(x, y, finding)
            self._protect(y, x, finding)
        self._restore_unexplained(run)
        self._find_sure_edges(run)
        learned = False
        for a, b in np.argwhere(self.sure & self.allowed & ~self.allowed.T & ~self._causes).tolist():
            if self._add_cause(a, b):
                learned = True
            elif not self._disputed[a, b]:
                self._reopen(a, b, self.needed_by[a, b], "The one direction left for it clashes with the causal order")
        return learned

    def _protect(self, x: int, end: int, separation: Finding) -> None:
        """x is separated from `end`, so it has no edge that would extend an unblocked directed path of `end`.

        That rules out any edge between x and a cause of `end`, and an edge into x from an effect of `end`.
        """
        above, below = self._causes[:, end].copy(), self._causes[end].copy()
        for blocker in self._nodes(separation.given):
            above[blocker] = below[blocker] = False
            if not self._barred[blocker, end]:
                above &= self._barred[:, blocker]
            if not self._barred[end, blocker]:
                below &= self._barred[blocker]
        free = ~(self._disputed[x] | self.sure[x])
        arcs = [(x, other) for other in np.flatnonzero(above & free & self.allowed[x]).tolist()]
        arcs += [(other, x) for other in np.flatnonzero((above | below) & free & self.allowed[:, x]).tolist()]
        for arc in arcs:
            self.allowed[arc], self.opens[arc] = False, separation

    def _restore_unexplained(self, run: Run) -> None:
        """Wrong marks, or a hidden common cause after all, must not cost an edge that no set separated."""
        graph = self._graph()
        for finding in self._adjacencies.copy():
            a, b = self._nodes(finding.variables)
            if run.expired or graph.adjacent(a, b) or has_inducing_path(graph, a, b, self._hidden[finding.study or ""]):
                continue
            if self._permitted[a, b] or self._permitted[b, a]:
                self._reopen(a, b, finding, "The marks rule out both directions, as a hidden common cause would")
                graph = self._graph()
            else:
                self._adjacencies.remove(finding)
                note = "A separation or the knowledge rules the edge out, and no other path explains the dependence."
                self.conflicts.append(Conflict(finding, note=note))

    def _reopen(self, a: int, b: int, finding: Finding, why: str) -> None:
        for arc in ((a, b), (b, a)):
            self._disputed[arc], self.allowed[arc] = True, self._permitted[arc]
            self.opens.pop(arc, None)
        names = self.variables[a], self.variables[b]
        denial = Finding("does-not-cause", names, finding.study, strength=0.0)
        self.conflicts.append(Conflict(denial, (finding,), note=f"{why}. The edge stays, without those marks."))

    def _find_sure_edges(self, run: Run) -> None:
        graph = self._graph()
        for finding in self._adjacencies:
            a, b = self._nodes(finding.variables)
            if self.sure[a, b] or run.expired or not (kinds := graph.between(a, b)):
                continue
            graph.remove(a, b)
            if not has_inducing_path(graph, a, b, self._hidden[finding.study or ""]):
                self._keep(a, b, finding)
            for marks in kinds:
                graph.add(a, marks, b)

    def _keep(self, a: int, b: int, finding: Finding) -> None:
        self.sure[a, b] = self.sure[b, a] = True
        self.needed_by[a, b] = self.needed_by[b, a] = finding

    def _graph(self) -> MixedGraph:
        return MixedGraph(len(self.variables), ((a, "-->", b) for a, b in np.argwhere(self.allowed).tolist()))
