"""Studies as people really have them. Whatever is called present or absent must be true of the system."""

import math
import warnings

import numpy as np
import pytest

import satcausal as sc
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.evidence.gathering import gather_evidence
from satcausal.studies.loading import load_studies

CHAIN = {"AB", "BC", "CD"}


def chain(rows=500, seed=0, names="ABCD"):
    rng = np.random.default_rng(seed)
    columns = {"A": rng.normal(size=rows)}
    for cause, effect in ("AB", "BC", "CD"):
        columns[effect] = 0.8 * columns[cause] + rng.normal(size=rows)
    return {name: columns[name] for name in names}


def recorded_in(rows, values):
    return np.where(np.isin(np.arange(len(values)), rows), values, np.nan)


def pairs(result, *statuses):
    return {edge.a + edge.b for edge in result.edges if edge.status in statuses}


WHOLE = chain()
AWKWARD = {
    **{f"{rows} rows": [sc.Study(chain(rows))] for rows in (2, 4, 5, 12, 40)},
    "many small studies": [sc.Study(chain(30, seed), name=str(seed)) for seed in range(10)],
    "a tiny study has the only C": [sc.Study(chain(6), name="tiny"), sc.Study(chain(500, 1, "ABD"), name="large")],
    "a small matrix": [sc.Study(correlations=np.corrcoef([*chain(15).values()]), names=[*"ABCD"], n=15)],
    **{f"B in {rows} rows": [WHOLE | {"B": recorded_in(range(rows), WHOLE["B"])}] for rows in (0, 2, 5, 30)},
    "B and C never together": [
        WHOLE | {"B": recorded_in(range(250), WHOLE["B"]), "C": recorded_in(range(250, 500), WHOLE["C"])}
    ],
    "B unrecorded": [WHOLE | {"B": np.zeros(500)}],
    "one variable each": [chain(names=name) for name in "ABCD"],
    "nothing shared": [chain(names="AB"), chain(seed=1, names="CD")],
    "a category": [WHOLE | {"D": np.where(WHOLE["D"] > 0, "high", "low")}, chain(seed=1, names="ABC")],
    "statements": [
        sc.Study(name="paper", statements=[("A", "C", ["B"], "independent", 5), ("C", "D", [], "dependent", 9)])
    ],
}


@pytest.mark.parametrize("case", AWKWARD)
def test_what_is_settled_is_true_and_survives_saving(case, tmp_path):
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        result = sc.integrate(AWKWARD[case])
    assert pairs(result, "present") <= CHAIN <= pairs(result, "present", "possible")
    result.save(tmp_path / "result.json")
    assert sc.load(tmp_path / "result.json").record == result.record


def test_small_studies_rule_an_edge_out_together_but_not_alone():
    together, alone = (sc.integrate(AWKWARD["many small studies"][:count]) for count in (10, 1))
    assert "AD" not in pairs(together, "present", "possible") and "AD" in pairs(alone, "possible")
    assert alone.record.posterior.largest_effect("A", "D") > 0.3


def test_a_rounded_copy_does_not_hide_the_edges_of_its_original():
    result = sc.integrate([WHOLE | {"F": np.round(1.8 * WHOLE["B"] + 32, 1)}])
    assert pairs(result, "present", "possible") >= CHAIN
    assert "AD" not in pairs(result, "present", "possible")


class Countdown(Run):
    """Runs out after so many looks at the clock."""

    def __init__(self, looks):
        super().__init__()
        self.looks = looks

    @property
    def expired(self):
        self.looks -= 1
        return self.looks < 0


@pytest.mark.parametrize("looks", [0, 1, 2, 5, 20, 100])
def test_a_separating_set_left_untried_makes_no_adjacency(looks):
    findings = gather_evidence(load_studies([WHOLE], None), Countdown(looks), Testing(), jobs=1).findings
    assert {"".join(found.variables) for found in findings if found.kind == "adjacent"} <= CHAIN
    assert not [found for found in findings if found.kind == "collider"]


def test_knowledge_wins_where_it_needs_a_long_path_of_separated_pairs():
    rng, path, others = np.random.default_rng(0), [*"ABCDE"], [*"FGHIJK"]
    shortcuts = [(a, b) for place, a in enumerate(path) for b in path[place + 2 :]]
    knowledge = {"causes": [("A", "E")], "not_adjacent": shortcuts, "tiers": [path, others]}
    result = sc.integrate([{name: rng.normal(size=800) for name in path + others}], knowledge=knowledge)
    assert pairs(result, "present") == {"AB", "BC", "CD", "DE"}
    assert all(conflict.finding.study for conflict in result.conflicts)


@pytest.mark.parametrize("method", ["combine", "csat"])
def test_knowledge_that_needs_a_variable_which_nobody_has_is_refused(method):
    knowledge = {"causes": [("A", "B")], "not_adjacent": [("A", "B")]}
    with pytest.raises(sc.InputError, match=r"contradicts itself.*\(causes\).*\(not_adjacent\)"):
        sc.integrate([chain(names="AB")], method, knowledge=knowledge)


def test_a_dependence_between_two_hard_targets_is_traced_to_the_declaration():
    trial = sc.Study(chain(names="AB"), name="trial", intervention={"A": "hard", "B": "hard"})
    report = sc.integrate([trial]).explain_conflicts()
    (clash,) = report.clashes
    assert [one.variables for one in clash.against] == [("A",), ("B",)] and clash.margin == math.inf
    assert (report.groups[0].cause.kind, report.groups[0].cause.study) == ("failed-intervention", "trial")
    assert "effort" not in report.text()
