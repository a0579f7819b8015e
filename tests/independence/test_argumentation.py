"""The argumentative test against a brute-force reading of its definition, and against the oracle."""

import math
import random
from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from satcausal.core.errors import InputError
from satcausal.graphs.bitsets import members
from satcausal.independence.ait import VERSIONS, argue_with
from satcausal.independence.ait.axioms import AXIOMS, SINGLE_MOVES, Claim, derivations, parse
from satcausal.independence.base import Batch, IndependenceTest, Outcome
from satcausal.independence.choose import make_test
from satcausal.independence.oracle import Oracle
from tests.independence.tables import all_pair_queries, drawn, table
from tests.support import random_arcs


def triple(x, y, z=()):
    return frozenset([frozenset(x), frozenset(y)]), frozenset(z)


def dealt(size, hands):
    for places in product(range(hands + 1), repeat=size):
        yield [frozenset(i for i in range(size) if places[i] == hand) for hand in range(hands)]


class Scripted(IndependenceTest):
    """Believes each listed independence with the given probability, and cannot decide the rest."""

    name = "scripted"

    def __init__(self, names, beliefs):
        super().__init__(names, alpha=1e-4)
        self.beliefs = beliefs

    def _compute(self, xs, ys, given):
        tests = zip(xs.tolist(), ys.tolist(), given.tolist(), strict=True)
        belief = np.array([self.beliefs.get(triple(*test), math.nan) for test in tests])
        return Batch(self.log_alpha + 2 * np.log(belief / (1 - belief)), belief, np.zeros(len(xs)))


def ground_rules(size):
    """(premises, conclusion) for each contrapositive of each axiom, written out with no use of the parser."""
    implications = []
    for x, y, w, z in dealt(size, 4):
        if x and y and w:
            whole, alone, given_w = triple(x, y | w, z), triple(x, y, z), triple(x, y, z | w)
            implications += [([whole], [alone]), ([whole], [given_w]), ([alone, triple(x, w, z)], [whole])]
            implications += [([first, triple(x, w, z | y)], [whole]) for first in (alone, given_w)]
            if len(w) == 1:
                implications.append(([alone, given_w], [triple(x, w, z), triple(w, y, z)]))
            if len(x) == len(y) == len(w) == len(z) == 1:
                implications.append(([given_w, triple(z, w, x | y)], [alone, triple(x, y, w)]))
    clauses = {frozenset([(t, True) for t in ifs] + [(t, False) for t in thens]) for ifs, thens in implications}
    return [(tuple(clause - {(t, holds)}), (t, not holds)) for clause in clauses for t, holds in clause]


def brute_force(rules, beliefs):
    """List every argument that is not circular and is stronger than 1/2, and iterate to Dung's least fixed point."""
    own = {(t, belief > 0.5): max(belief, 1 - belief) for t, belief in beliefs.items()}
    # An argument is its conclusion, its sorted leaves, its number of steps, and every claim that it rests on.
    arguments = {(claim, (strength,), 0, frozenset([claim])) for claim, strength in own.items()}
    while True:
        every, joinable = defaultdict(list), defaultdict(list)
        for argument in arguments:
            every[argument[0]].append(argument)
            if math.prod(argument[1]) * max(own.values()) > 0.5:
                joinable[argument[0]].append(argument)
        known = len(arguments)
        for premises, claim in rules:
            for parts in product(*((joinable if premises[1:] else every)[premise] for premise in premises)):
                leaves = tuple(sorted(leaf for part in parts for leaf in part[1]))
                rests_on = frozenset().union(*(part[3] for part in parts))
                if math.prod(leaves) > 0.5 and claim not in rests_on:
                    arguments.add((claim, leaves, 1 + sum(part[2] for part in parts), rests_on | {claim}))
        if len(arguments) == known:
            break

    def preference(argument):
        claim, leaves, steps, _ = argument
        return math.prod(leaves), -steps, claim in own if claim[0] in beliefs else not claim[1]

    def unattacked_by(attackers):
        best = {argument[0]: preference(argument) for argument in sorted(attackers, key=preference)}
        return {b for b in arguments if all(best.get((t, not holds), ()) < preference(b) for t, holds in b[3])}

    accepted = set()
    while True:
        defended = unattacked_by(unattacked_by(accepted))
        if defended == accepted:
            return {argument[0] for argument in accepted}
        accepted = defended


def test_exact_and_top_down_accept_what_the_definition_accepts():
    rules, rng, overturned = ground_rules(4), random.Random(0), 0
    triples = {triple(x, y, z): (x, y, z) for x, y, z in dealt(4, 3) if x and y}
    for _ in range(14):
        strengths = {t: rng.uniform(0.5, 0.82) for t in rng.sample(list(triples), 11)}
        beliefs = {t: rng.choice([strength, 1 - strength]) for t, strength in strengths.items()}
        accepted = brute_force(rules, beliefs)
        for version in ("exact", "top-down"):
            test = argue_with(Scripted("abcd", beliefs), version)
            for t in beliefs:
                independent = test(*triples[t]).independent
                assert (t, independent) in accepted and (t, not independent) not in accepted
            overturned += len(test.overturned())
    assert overturned > 20


def test_the_parsed_axioms_have_exactly_the_instances_written_out_by_hand():
    def plain(claim):
        return triple(*map(members, claim[:3])), claim.independent

    found = {
        (frozenset(map(plain, premises)), plain(goal))
        for goal in every_claim(4)
        for _, premises in derivations(parse(AXIOMS), goal, 0b1111)
    }
    assert found == {(frozenset(premises), conclusion) for premises, conclusion in ground_rules(4)}


def every_claim(size):
    bitsets = ([sum(1 << i for i in hand) for hand in hands] for hands in dealt(size, 3))
    return [Claim(x, y, z, independent) for x, y, z in bitsets if 0 < x < y for independent in (True, False)]


def random_oracle(seed, size, selection=()):
    arcs = [(str(a), str(b)) for a, b in random_arcs(random.Random(seed), size + 2, 0.35)]
    return Oracle([*arcs, ("0", "s"), ("1", "s")], [str(node) for node in range(size)], selection)


def test_every_rule_is_true_of_d_separation():
    rules = parse(AXIOMS) + parse(SINGLE_MOVES)
    instances = [(goal, premises) for goal in every_claim(4) for _, premises in derivations(rules, goal, 0b1111)]
    for seed in range(40):
        oracle = random_oracle(seed, 4)
        true = {c for c in every_claim(4) if oracle(*map(members, c[:3])).independent == c.independent}
        assert all(goal in true for goal, premises in instances if true.issuperset(premises))


@pytest.mark.parametrize("version", VERSIONS)
def test_an_oracle_is_never_overturned(version):
    for seed in range(4):
        oracle = random_oracle(seed, 5, ["s"] * (seed % 2))
        argued = argue_with(oracle, version)
        assert argued.each(all_pair_queries(5)).log_p.tolist() == oracle.each(all_pair_queries(5)).log_p.tolist()
        assert argued.overturned() == []


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(("belief", "stands"), [(0.6, False), (0.92, True)])
def test_two_strong_results_overturn_a_weaker_one(version, belief, stands):
    beliefs = {triple([0], [1], [2]): 0.95, triple([0], [3], [2]): 0.05, triple([0], [3], [1, 2]): belief}
    test = argue_with(Scripted("abcd", beliefs), version)
    assert test(0, 3, [1, 2]).independent == stands
    assert test(1, 3).outcome is Outcome.UNDECIDABLE
    assert len(test.overturned()) == (not stands)
    for sentence in test.overturned():
        assert sentence.startswith("The test found that a and d are independent given {b, c} (0.600). Overturned: ")
        assert "[a and b are independent given c (0.950)]" in sentence
        assert "[a and d are dependent given c (0.950)]" in sentence


@pytest.mark.parametrize("version", VERSIONS)
def test_an_argument_fails_when_a_premise_is_itself_overturned(version):
    beliefs = {triple([0], [1], [2]): 0.8, triple([0], [3], [2]): 0.05, triple([0], [3], [1, 2]): 0.6}
    undercutting = {triple([0], [1]): 0.02, triple([0], [2]): 0.98}
    assert argue_with(Scripted("abcd", beliefs), version)(0, 3, [1, 2]).dependent
    assert argue_with(Scripted("abcd", beliefs | undercutting), version)(0, 3, [1, 2]).independent


def small_sample(size):
    rng = np.random.default_rng(2)
    columns = [rng.integers(2, size=60)]
    while len(columns) < size:
        columns.append(drawn(rng, 2 * columns[-1] - 1, 2))
    return table(**{f"v{i}": ("binary", column) for i, column in enumerate(columns)})


@pytest.mark.parametrize("version", VERSIONS)
def test_neither_column_order_nor_question_order_matters(version):
    data, queries = small_sample(5), all_pair_queries(5)
    forwards, backwards = (make_test(data.select(data.names[::step]), "g2", 0.05, 0, version) for step in (1, -1))
    mirrored = [backwards(4 - x, 4 - y, [4 - z for z in given]).log_p for x, y, given in queries[::-1]]
    assert forwards.each(queries).log_p == pytest.approx(mirrored[::-1])
    assert len(forwards.overturned()) == len(backwards.overturned()) > 0
    assert forwards.count == forwards.test.count


def test_the_approximate_version_copes_with_forty_conditions():
    values = np.random.default_rng(0).normal(size=(42, 300))
    test = make_test(table(**{f"v{i}": column for i, column in enumerate(values)}), argue=True)
    assert test(0, 1, range(2, 42)).independent
    assert test.count < 1000


@pytest.mark.parametrize(
    ("version", "message"),
    [("exact", "at most 8 variables, and there are 9"), ("top-down", "at most 6"), ("exakt", "Did you mean 'exact'")],
)
def test_refusals(version, message):
    with pytest.raises(InputError, match=message):
        make_test(small_sample(9), argue=version)
