"""What a batch can run, and that all of it meets one truth."""

import pandas as pd

import satcausal as sc
from satcausal.batches.baselines import vote
from satcausal.core.run import Run
from satcausal.studies.loading import load_studies
from tests.learners.whole.cases import Case

CASE = {"variables": 7, "rows": 400, "unmeasured": 0.3}


def test_all_methods_meet_one_truth_and_fill_the_same_columns():
    def chain(studies, marks):
        return [("V0", marks, "V1")] if len(studies) == 3 else []

    methods = [
        {"method": "pc-stable", "join": ["stacked", "vote"]},
        {"method": "fci", "alpha": [0.01, 2]},
        {"method": chain, "marks": "---"},
        {"method": lambda studies: []},
    ]
    table, simulation = sc.batch({"case": [CASE], "method": methods}), sc.simulate(**CASE)
    rows = {row["method"]: row for row in table.rows}
    assert [name for name, row in rows.items() if "error" in row] == ["fci alpha=2"]
    assert {row["true_edges"] for row in rows.values()} == {len(simulation.truth["directed"]), None}
    assert len({tuple(name for name in row if "." not in name and name != "error") for row in rows.values()}) == 1
    frame = pd.concat([pd.DataFrame(study.data) for study in simulation.studies])
    by_hand = sc.learn(sc.Study(frame, independent_rows=True))
    assert rows["pc-stable stacked"].items() >= dict(sc.compare(by_hand, simulation)).items()
    assert rows["chain marks=---"]["claimed_edges"] == 1
    assert rows["<lambda>"]["edges_called_absent"] == 1


def test_a_function_that_gives_no_graph_of_the_data_fails_its_run():
    def nothing(studies):
        pass

    def other_names(studies):
        return [("X1", "X2")]

    first, second = sc.batch({"case": [CASE], "method": [{"method": [nothing, other_names]}]}).rows
    assert "returned None" in first["error"] and "such as 'V0'" in second["error"]


def test_a_vote_counts_the_studies_that_could_see_a_pair():
    joined, apart = Case(0, 3, arcs=[(0, 1), (1, 2)]), Case(1, 3, arcs=[(0, 1)])
    cut = sc.Study(apart.frame(), intervention={"v2": "hard"})

    def verdict(*studies):
        edge = vote(load_studies(studies), Run(60), {}).record.edge_between("v1", "v2")
        return edge and edge.status

    assert verdict(joined.frame(), joined.frame()[["v0", "v1"]], cut) == "present"
    assert verdict(joined.frame(), apart.frame()) == "possible"
    assert verdict(joined.frame(), apart.frame(), apart.frame()) is None


def test_a_script_is_run_again_only_once_it_changes(tmp_path):
    sc.simulate(variables=4, studies=2, rows=50).save(tmp_path)
    (tmp_path / "true.csv").write_text("from,to\nV0,V1\nV1,V2\n")
    (grid := tmp_path / "grid.toml").write_text(
        '[[case]]\ndata = "studies.toml"\ntruth = "true.csv"\n[[method]]\nmethod = "mine.py:guess"'
    )
    stages, recalls = [], []
    for edges in ('("V0", "V1")', '("V0", "V1")', '("V0", "V1"), ("V1", "V2")'):
        (tmp_path / "mine.py").write_text(f"EDGES = [{edges}]\ndef guess(studies):\n    return EDGES\n")
        recalls.append(sc.batch(grid, progress=lambda stage, *_: stages.append(stage)).rows[0]["edge_recall"])
    assert (recalls, stages) == ([0.5, 0.5, 1], ["runs", "resumed", "runs"])
