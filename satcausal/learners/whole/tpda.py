"""Three-phase dependency analysis (Cheng, Greiner, Kelly, Bell and Liu, Artificial Intelligence 137, 2002).

Draft a graph from the strongest pairs, thicken it with those that cannot be separated, and thin it. A pair is
separated if its test says so, or if its mutual information is below `threshold` nats.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence, Set

import numpy as np

from satcausal.core.errors import InputError, unknown
from satcausal.core.run import Run
from satcausal.graphs.bitsets import closure, members, union
from satcausal.graphs.mixed_graph import MixedGraph, Pair, ordered
from satcausal.graphs.partial import causal_order
from satcausal.graphs.separation import ancestors, is_separated
from satcausal.independence.base import Batch, IndependenceTest
from satcausal.independence.gaussian import FisherZ
from satcausal.independence.oracle import Oracle
from satcausal.independence.threshold import check_threshold, nats_of
from satcausal.learners.adjacency.separators import batch_size
from satcausal.learners.adjacency.skeleton import AdjacencySearch
from satcausal.learners.whole.background import NOTHING, Background
from satcausal.learners.whole.learned import Learned
from satcausal.learners.whole.orientation import as_cpdag, as_dag
from satcausal.learners.whole.pc import mpc_stable
from satcausal.tables.table import Correlations

ROUNDING = 1e-12
"""Nats. A smaller rise in information is none."""


def tpda(test: IndependenceTest, run: Run, *, threshold: float = 0.0, knowledge: Background = NOTHING) -> Learned:
    """Learn a CPDAG with polynomially many tests, assuming that closing a path never adds information."""
    analysis = _Analysis(test, run, threshold, knowledge)
    around = [0] * test.size

    def toggle(x: int, y: int) -> None:
        around[x] ^= 1 << y
        around[y] ^= 1 << x

    def separated(x: int, y: int, wide: bool) -> bool:
        cut_sets = []
        for end, other in ((x, y), (y, x)):
            on_paths = closure(around, 1 << other, barred=1 << end) & ~(1 << other)
            near = around[end] & on_paths
            cut_sets.append((near | union(around, near) & on_paths) if wide else near)
        return any(
            analysis.separate_greedily(x, y, list(members(nodes))) for nodes in sorted(set(cut_sets), key=int.bit_count)
        )

    piece, waiting = np.arange(test.size), []
    for x, y in analysis.dependent_pairs():
        if piece[x] != piece[y]:
            piece[piece == piece[x]] = piece[y]
            toggle(x, y)
        else:
            waiting.append((x, y))
    for x, y in analysis.in_turn("Thickening", waiting):
        if not separated(x, y, wide=False):
            toggle(x, y)
    for wide in (False, True):
        for x, y in analysis.in_turn("Thinning", analysis.weakest_first()):
            toggle(x, y)
            if not separated(x, y, wide):
                toggle(x, y)
    return as_cpdag(analysis.search, knowledge)


def tpda_ii(
    test: IndependenceTest,
    run: Run,
    *,
    order: Sequence[str] | None = None,
    threshold: float = 0.0,
    knowledge: Background = NOTHING,
) -> Learned:
    """Learn a DAG from a causal order, with one test for each decision (the paper's TPDA-Π).

    The order is `order`, or that of tiers with one variable each. Failing both it is estimated by MPC-stable, and
    since it is then only one of several, the result is a CPDAG.
    """
    analysis = _Analysis(test, run, threshold, knowledge)
    known = _known_order(test.names, order, knowledge)
    pilot = None if known else mpc_stable(test, run, knowledge=knowledge)
    nodes = causal_order(pilot.graph, analysis.search.name_rank.tolist()) if pilot else known
    place, dag = np.argsort(nodes), MixedGraph(test.size)

    def forward(pairs: Sequence[Pair]) -> list[Pair]:
        return [(x, y) if place[x] < place[y] else (y, x) for x, y in pairs]

    def separated(x: int, y: int) -> bool:
        cut_set = dag.parents[y]
        for node in members(cut_set):  # smaller sets keep more power
            if is_separated(dag, 1 << x, 1 << y, cut_set ^ 1 << node):
                cut_set ^= 1 << node
        return analysis.separate(x, y, np.array([list(members(cut_set))], np.intp))[0]

    waiting = []
    for x, y in analysis.in_turn("Drafting", forward(analysis.dependent_pairs())):
        if ancestors(dag, 1 << x) & ancestors(dag, 1 << y):
            waiting.append((x, y))
        else:
            dag.add(x, "-->", y)
    for x, y in analysis.in_turn("Thickening", waiting):
        if not separated(x, y):
            dag.add(x, "-->", y)
    for x, y in analysis.in_turn("Thinning", forward(analysis.weakest_first())):
        dag.remove(x, y)
        if not separated(x, y):
            dag.add(x, "-->", y)
    if pilot:  # each mistake in an estimated order forces extra edges, which the pilot's separating sets undo
        sets = pilot.skeleton.separating_sets()
        analysis.search.try_sets([(*pair, given) for pair, given in sets.items() if analysis.search.joined[pair]])
    learned = as_dag(analysis.search, knowledge, nodes) if known else as_cpdag(analysis.search, knowledge)
    learned.derivation.order = [test.names[node] for node in nodes]
    if not known:
        learned.notes.append("No causal order was given, so MPC-stable estimated one. Give `order` to get a DAG.")
    return learned


def _known_order(names: tuple[str, ...], order: Sequence[str] | None, knowledge: Background) -> list[int]:
    """Empty if none is known."""
    position = {name: node for node, name in enumerate(names)}
    if order is None:
        tiers = [[name for name in tier if name in position] for tier in knowledge.stated.tiers]
        nodes = [position[tier[0]] for tier in tiers if tier]
        return nodes if len(nodes) == len(names) and not knowledge.cut else []
    if isinstance(order, str | Set) or not isinstance(order, Collection):
        raise InputError(f"order is {order!r}. Give a list of all the variables, causes first.")
    times = Counter(order)
    if strangers := [name for name in order if name not in position]:
        raise unknown("variable", strangers[0], names, "order")
    if wrong := [name for name in names if times[name] != 1]:
        raise InputError(f"order names {wrong[0]!r} {times[wrong[0]]} times. Name each variable once, causes first.")
    nodes = [position[name] for name in order]
    for cause, effect in sorted(knowledge.causes):
        if nodes.index(cause) > nodes.index(effect):
            raise InputError(
                f"order puts {names[effect]!r} before {names[cause]!r}, which is known to cause it. Correct either."
            )
    return nodes


class _Analysis:
    """The tests of one run. `search` keeps what they found."""

    def __init__(self, test: IndependenceTest, run: Run, threshold: float, knowledge: Background) -> None:
        check_threshold(threshold)
        self.search = AdjacencySearch(test, run, known=knowledge.known)
        self._information, self._threshold = Information(test), threshold
        self._pairs: list[Pair] = []

    def dependent_pairs(self) -> list[Pair]:
        """Test all pairs, and return the dependent ones, most informative first."""
        search = self.search
        ranked: list[tuple[float, int, int]] = []
        a, b = search.edges()
        for start in range(0, len(a), step := batch_size(search.test)):
            x, y = a[start : start + step], b[start : start + step]
            if search.run.expired and search.test.cost > 1:
                break
            nothing = np.empty((len(x), 0), np.intp)
            nats, batch = self._information.of(x, y, nothing)
            search.note(x, y, batch.log_p, nothing, batch.rows, np.isnan(batch.log_p))
            search.remove(x[nats < self._threshold], y[nats < self._threshold])
            left = search.joined[x, y]
            ranked += zip(
                np.where(np.isinf(nats), 0, -nats)[left].tolist(), x[left].tolist(), y[left].tolist(), strict=True
            )
        self._pairs = [(x, y) for _, x, y in sorted(ranked)]
        return self._pairs

    def weakest_first(self) -> list[Pair]:
        return [pair for pair in reversed(self._pairs) if self.search.joined[pair]]

    def in_turn(self, stage: str, pairs: list[Pair]) -> Iterator[Pair]:
        """Once the time is out, every edge is unfinished: thinning could still have removed it."""
        for done, pair in enumerate(pairs):
            if self.search.run.expired:
                break
            self.search.run.report(stage, done, len(pairs))
            yield pair
        self.search.give_up_if_expired()

    def separate(self, x: int, y: int, sets: np.ndarray) -> tuple[bool, int, float]:
        """Try the set that leaves least information. Whether the edge went, which set that was, and what it left."""
        search, ends = self.search, np.full((2, len(sets)), [[x], [y]])
        nats, batch = self._information.of(ends[0], ends[1], sets)
        best = int(np.lexsort((nats, ~(batch.log_p >= search.log_level)))[0])
        if ordered(x, y) not in search.overruled:
            chosen = slice(best, best + 1)
            below = nats[best] < self._threshold
            xs, ys = ends[:, chosen]
            search.note(xs, ys, batch.log_p[chosen], sets[chosen], batch.rows[chosen], np.isinf(nats[chosen]))
            if below:
                search.skeleton.note(x, y, sets[best].tolist(), batch.log_p[best], batch.rows[best])
                search.remove(xs, ys)
        return not search.joined[x, y], best, float(nats[best])

    def separate_greedily(self, x: int, y: int, cut_set: list[int]) -> bool:
        """Drop the member whose loss leaves least information, until the pair parts or the information rises."""
        cut_set = [node for node in cut_set if not self.search.skeleton.is_too_late(x, y, [node])]
        # While every test is undecidable, the weakest member goes first.
        cut_set.sort(key=lambda node: -max(self.search.skeleton.log_p[x, node], self.search.skeleton.log_p[y, node]))
        sets, before = np.array([cut_set], np.intp), np.inf
        while sets.shape[1] and not self.search.run.expired:
            gone, best, nats = self.separate(x, y, sets)
            if gone or nats > before + ROUNDING:
                return gone
            size, before = sets.shape[1], nats
            sets = np.broadcast_to(sets[best], (size, size))[~np.eye(size, dtype=bool)].reshape(size, size - 1)
        return False


class Information:
    """An oracle only says yes or no, so its dependences are graded by a generic linear model on its graph."""

    def __init__(self, test: IndependenceTest) -> None:
        self.test = test
        self._model = _linear_model(test) if isinstance(test, Oracle) else None

    def of(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, Batch]:
        """In nats, and infinite where the test is undecidable; with the tests themselves."""
        batch = self.test.batch(x, y, given)
        graded, test = (self._model.batch(x, y, given), self._model) if self._model else (batch, self.test)
        nats = nats_of(test, graded, given.shape[1])
        return np.where(np.isnan(nats) | np.isnan(batch.log_p), np.inf, nats), batch


def _linear_model(oracle: Oracle) -> FisherZ:
    size, rng = oracle.graph.size, np.random.default_rng(0)
    effects = np.zeros((size, size))
    for child, parents in enumerate(oracle.graph.parents):
        # Strong, and never so alike that paths cancel.
        effects[list(members(parents)), child] = rng.uniform(0.5, 0.9, parents.bit_count())
    mixing = np.linalg.pinv(np.eye(size) - effects)[:, : oracle.size]
    mixing /= np.linalg.norm(mixing, axis=0)
    return FisherZ(Correlations(oracle.names, mixing.T @ mixing, 10**6))
