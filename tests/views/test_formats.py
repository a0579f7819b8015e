import csv
import io
import random
import warnings
from itertools import permutations, product

import networkx as nx
import pandas as pd
import pytest

from satcausal.api.exchange import import_graph
from satcausal.api.result import Result
from satcausal.core.errors import InputError
from satcausal.core.escaping import plain_text
from satcausal.core.saving import FormatLoss
from satcausal.graphs.mixed_graph import mirrored
from satcausal.records.record import Edge, Record
from satcausal.views.formats import adjacency, pcalg
from satcausal.views.text import summary
from tests.support import random_arcs
from tests.views.samples import AWKWARD, awkward_record, single_graph, summary_record

READ_BACK = [".dagitty", ".tetrad.txt", ".amat.csv", ".dot", ".gml", ".csv"]


def edge_set(record):
    return {min((e.a, e.marks, e.b), (e.b, mirrored(e.marks), e.a)) for e in record.edges}


def saved(record, path):
    """What was said to be lost."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        Result(record).save(path)
    return " ".join(str(warning.message) for warning in caught if warning.category is FormatLoss)


def imported(tmp_path, name, text, **options):
    (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return import_graph(tmp_path / name, **options).record


@pytest.mark.parametrize("suffix", READ_BACK)
@pytest.mark.parametrize("kind", ["dag", "cpdag", "pag"])
def test_a_single_graph_comes_back_whole(tmp_path, suffix, kind):
    for seed in range(3):
        saved(single_graph(kind, seed), tmp_path / "drawn.dagitty")
        record = import_graph(tmp_path / "drawn.dagitty").record  # with the marks that follow from the others
        lost = saved(record, path := tmp_path / f"graph{suffix}")
        assert not lost or (suffix in (".gml", ".dot") and "no DAG" in lost)
        back = import_graph(path).record
        assert edge_set(back) == edge_set(record)
        assert back.graph == kind or (suffix, kind) == (".amat.csv", "dag")


@pytest.mark.parametrize("suffix", READ_BACK)
def test_awkward_names_come_back_or_their_change_is_told(tmp_path, suffix):
    record = Record("made", AWKWARD, [Edge(e.a, e.b, "-->") for e in awkward_record().edges], "dag")
    lost = saved(record, path := tmp_path / f"graph{suffix}")
    back = import_graph(path).record
    name = dict(zip(back.variables, AWKWARD, strict=True))
    assert {(name[e.a], name[e.b]) for e in back.edges} == {(e.a, e.b) for e in record.edges}
    assert all(plain_text(new) == plain_text(old) or repr(new) in lost for new, old in name.items())


@pytest.mark.parametrize("suffix", READ_BACK)
def test_a_summary_is_never_read_back_as_one_graph(tmp_path, suffix):
    lost = saved(summary_record(), path := tmp_path / f"graph{suffix}")
    if suffix in (".dagitty", ".tetrad.txt", ".amat.csv"):
        assert "not a PAG" in lost and "3 possible or undecided edges" in lost and "INCOMPLETE" in lost
    with pytest.raises(InputError, match="summary of many graphs"):
        import_graph(path)
    saved(Record("pc", ("a", "b"), [Edge("a", "b", "---", "undecided")], "cpdag"), path)
    with pytest.raises(InputError, match="summary of many graphs"):
        import_graph(path)


@pytest.mark.parametrize(
    ("kind", "marks", "a_b", "b_a"),
    [
        ("cpdag", "-->", 0, 1),
        ("cpdag", "<--", 1, 0),
        ("cpdag", "---", 1, 1),
        ("pag", "-->", 2, 3),
        ("pag", "<--", 3, 2),
        ("pag", "<->", 2, 2),
        ("pag", "--o", 1, 3),
    ],
)
def test_the_codes_in_the_manual_of_pcalg(kind, marks, a_b, b_a):
    assert pcalg.matrix(Record("made", ("a", "b"), [Edge("a", "b", marks)], kind)) == [[0, a_b], [b_a, 0]]


@pytest.mark.parametrize(
    "text", ['"","a","b"\r\n"a",0,1\r\n"b",1,0\r\n', "a;b\n0;1\n1;0\n", ",a,b\n1,0.0,1.0\n2,1.0,0.0"]
)
def test_the_coding_of_a_matrix_is_asked_for(tmp_path, text):
    assert edge_set(imported(tmp_path, "m.csv", text, format="amat.pag")) == {("a", "o-o", "b")}
    assert edge_set(imported(tmp_path, "m.csv", text, format="amat.cpdag")) == {("a", "---", "b")}
    for name in ("m.csv", "m.amat.csv"):
        with pytest.raises(InputError, match=r"adjacency.*amat\.cpdag.*amat\.pag.*causal-learn"):
            imported(tmp_path, name, text)


def test_dagitty_code_with_groups_chains_and_hidden_causes(tmp_path):
    text = (
        'dag {\r\nbb="0,0,1,1"\r\nu [latent,pos="1,2"]; x [exposure]\r\nu->{x "y 2"} x->m->"y 2" [pos="0,1"] m<->x\r\n}'
    )
    record = imported(tmp_path, "g.dagitty", text.encode("utf-8-sig"))
    assert record.details["hidden"] == ["u", "U_m_x"]
    arrows = {("u", "x"), ("u", "y 2"), ("x", "m"), ("m", "y 2"), ("U_m_x", "m"), ("U_m_x", "x")}
    assert {(e.a, e.b) for e in record.edges} == arrows


def test_tetrad_text_with_properties_and_further_sections(tmp_path):
    text = (
        "Graph Nodes:\nX1;X2;X3;(L)\n\nGraph Edges:\n1. X1 o-> X2\n2. X2 --> X3 dd nl\n\nGraph Attributes:\nScore: 1\n"
    )
    record = imported(tmp_path, "g.txt", text.encode("utf-16"))
    assert (record.graph, record.details["hidden"]) == ("pag", ["L"])
    assert edge_set(record) == {("X1", "o->", "X2"), ("X2", "-->", "X3")}


def test_an_edge_table_as_a_spreadsheet_saves_it(tmp_path):
    text = "My model;\r\n\r\nFrom;To\r\n age ;café\r\ncafe\u0301;sleep\r\n;\r\n"
    assert edge_set(imported(tmp_path, "arcs.csv", text)) == {("age", "-->", "café"), ("café", "-->", "sleep")}


def test_opposite_arrows_are_one_undirected_edge(tmp_path):
    expected = {("a", "---", "b"), ("b", "-->", "c")}
    assert edge_set(import_graph(nx.DiGraph(["ab", "ba", "bc"])).record) == expected
    assert edge_set(imported(tmp_path, "arcs.csv", '"","from","to"\n1,a,b\n2,b,a\n3,b,c\n')) == expected
    assert (
        edge_set(imported(tmp_path, "g.dot", "digraph { edge [dir=none]; a -> b; b -> c [dir=forward] }")) == expected
    )


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("g.dagitty", "dag {\na -> b\nb => c }", "line 3"),
        ("g.dagitty", "dag { a -> b", "found nothing"),
        ("g.dagitty", "dag { a -> b -> c -> a }", "cycle"),
        ("g.dagitty", "dag { a -> a }", "itself"),
        ("g.dagitty", "dag { a @-> b }", "no edge of a DAG"),
        ("g.dagitty", "pag { a -> b a <-> b }", "two edges"),
        ("g.tetrad", "Graph Nodes:\na;b\n\nGraph Edges:\n1. a => b", "line 5"),
        ("g.tetrad", "Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> c", "line 5: unknown node 'c'"),
        ("g.txt", "some notes", "Graph Nodes"),
        ("g.dot", "digraph { a -> ", "not DOT"),
        ("g.gml", "graph [ node", "not GML"),
        ("g.csv", "", "empty"),
        ("g.csv", "a,marks,b\nx,=>,y", "edge 1"),
        ("g.amat.csv", "amat.pag,a,b\na,0,2\nb,0,0", "no edge in amat.pag"),
        ("g.amat.csv", "amat.pag,a,b\nc,0,2\nb,3,0", "row 1"),
        ("g.xyz", "", "unknown format"),
    ],
)
def test_a_bad_graph_is_refused_with_its_place(tmp_path, name, text, words):
    with pytest.raises(InputError, match=f"{name}.*{words}"):
        imported(tmp_path, name, text)


@pytest.mark.parametrize("suffix", [".csv", ".amat.csv"])
def test_no_name_becomes_a_formula(tmp_path, suffix):
    names = ("=1+1", "+a", "-a", "@a", " =a", "\t=a")
    saved(single_graph("pag", 0, names), path := tmp_path / f"graph{suffix}")
    cells = {cell.strip() for row in csv.reader(io.StringIO(path.read_text())) for cell in row}
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} <= {"-->", "---"}


def test_the_frame_is_the_table_and_turns_statuses_with_the_edge(tmp_path):
    frame = Result(summary_record()).to_frame()
    saved(summary_record(), tmp_path / "edges.csv")
    pd.testing.assert_frame_equal(frame, pd.read_csv(tmp_path / "edges.csv"))
    first = frame.iloc[0]
    assert (first.a, first.marks, first.b, first.a_to_b, first.b_to_a) == ("smoking", "-->", "tar", "present", "absent")
    assert (first.support, first.support_a_to_b, first.support_b_to_a) == (32, 2, 8)


def test_networkx_is_given_no_direction_that_is_not_known():
    assert not Result(summary_record()).to_networkx().is_directed()
    cpdag = Record("pc", tuple("abc"), [Edge("a", "b", "---"), Edge("b", "c", "<--")], "cpdag")
    assert set(Result(cpdag).to_networkx().edges) == {("a", "b"), ("b", "a"), ("c", "b")}


@pytest.mark.parametrize(("typed", "noted"), [("tar", False), ("Tar", True), ("tar.", True), ("dust", False)])
def test_a_name_typed_in_two_ways_is_pointed_out(tmp_path, typed, noted):
    record = imported(tmp_path, "edges.csv", f"from,to\nsmoking,tar\n{typed},cancer\ncancer,cancers\n", kind="dag")
    assert [repr(typed) in note for note in record.notes] == [True] * noted


@pytest.mark.parametrize(
    ("format", "text", "edges", "words"),
    [
        ("adjacency", '"","a","b","c"\n"a",0,1,1\n"b",0,0,0\n"c",1,0,0', "a --> b, a --- c", "row is the cause"),
        ("adjacency", "a b\nFALSE TRUE\nFALSE FALSE", "a --> b", "So a --> b"),
        ("adjacency", ",a,b\nb,0,0\na,0,1", "a --> b", "So a --> b"),
        ("amat.cpdag", ",a,b\na,0,1\nb,0,0", "a <-- b", "column is the cause"),
        ("causal-learn", ",a,b,c\na,0,-1,0\nb,1,0,1\nc,0,-1,0", "a --> b, c --> b", "at the row"),
        ("causal-learn", "0.0e+00 2.0e+00\n1.0e+00 0.0e+00", "X1 o-> X2", "So X1 o-> X2"),
    ],
)
def test_a_matrix_is_read_as_its_tool_wrote_it_and_says_which_way(tmp_path, format, text, edges, words):
    record = imported(tmp_path, "m.csv", text, format=format)
    assert ", ".join(map(str, record.edges)) == edges and words in record.notes[0]
    assert adjacency.CODINGS[format].reading in " ".join(summary(record).split())


def test_names_with_spaces_as_causal_learn_prints_them(tmp_path):
    text = "Graph Nodes:\nblood;blood pressure;salt, added\n\nGraph Edges:\n1. salt, added --> blood pressure dd nl\n"
    record = imported(tmp_path, "g.txt", text)
    assert len(record.variables) == 3 and [(e.a, e.b) for e in record.edges] == [("salt, added", "blood pressure")]


@pytest.mark.parametrize(
    ("name", "text"),
    [("g.dagitty", "dag { S [selected] X -> S }"), ("g.tetrad", "Graph Nodes:\n[S];X\n\nGraph Edges:\n1. X --> S")],
)
def test_a_selection_node_stays_one_variable_and_its_loss_is_told(tmp_path, name, text):
    record = imported(tmp_path, name, text, kind="dag")
    assert record.variables == ("S", "X") and "selection is lost: S" in record.notes[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.dagitty", "a -> é"),
        ("g.dot", "digraph { node\xa0[shape=box] a -> e\u0301 }"),
        (
            "g.gml",
            'graph [ directed 1 node [ id 0 name "a" ] node [ id 1 name "é" ] edge [ source 0 target 1 ] ]',
        ),
    ],
)
def test_graphs_as_people_type_them_and_igraph_writes_them(tmp_path, name, text):
    assert edge_set(imported(tmp_path, name, text)) == {("a", "-->", "é")}


def colliders(graph):
    return {(a, b, c) for b in graph for a, c in permutations(graph.pred[b], 2) if c not in nx.all_neighbors(graph, a)}


@pytest.mark.parametrize("seed", range(30))
def test_a_partly_directed_graph_answers_for_all_its_members(tmp_path, seed):
    rng = random.Random(seed)
    dag = nx.DiGraph((f"v{a}", f"v{b}") for a, b in random_arcs(rng, 5, 0.6))
    needed = {(a, b) for a, b, _ in colliders(dag)}
    lines = [edge for edge in dag.edges if edge not in needed and rng.random() < 0.7]
    arrows = [edge for edge in dag.edges if edge not in lines]
    turned = (nx.DiGraph([*arrows, *choice]) for choice in product(*((edge, edge[::-1]) for edge in lines)))
    members = [one for one in turned if nx.is_directed_acyclic_graph(one) and colliders(one) == colliders(dag)]
    text = " ".join([*(f"{a} -> {b}" for a, b in arrows), *(f"{a} -- {b}" for a, b in lines)])
    result = Result(imported(tmp_path, "g.dagitty", f"pdag {{ {text} }}"))
    for a, b in permutations(dag, 2):
        holds = [nx.has_path(member, a, b) for member in members]
        assert result.causes(a, b) == ("present" if all(holds) else "possible" if any(holds) else "absent")


def test_the_marks_that_follow_in_a_pag_are_filled_in_and_told(tmp_path):
    record = imported(tmp_path, "g.dagitty", "pag { a @-> b b @-@ c }")
    assert Result(record).causes("b", "c") == "present" and "b --> c" in record.notes[0]


@pytest.mark.parametrize(("kind", "marks"), [("pag", "o->"), ("pag", "-->"), ("cpdag", "---"), ("dag", "-->")])
def test_only_a_dag_is_a_digraph_to_the_readers_of_dot(tmp_path, kind, marks):
    lost = saved(Record("made", ("a", "b"), [Edge("a", "b", marks)], kind), tmp_path / "g.dot")
    as_dowhy_reads_it = nx.DiGraph(nx.nx_agraph.read_dot(tmp_path / "g.dot"))
    assert nx.is_directed_acyclic_graph(as_dowhy_reads_it) == (not lost) == (kind == "dag")


def test_hidden_nodes_go_by_the_same_name_throughout_tetrads_text(tmp_path):
    record = imported(tmp_path, "g.dagitty", "dag { a <-> b }")
    assert "hidden U_a_b" in saved(record, tmp_path / "g.tetrad")
    assert (tmp_path / "g.tetrad").read_text().splitlines()[1] == "a;b;U_a_b"
    assert import_graph(tmp_path / "g.tetrad").record.hidden == ["U_a_b"]
